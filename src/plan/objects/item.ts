// One object on the shelf. It remembers its last version that compiled, which runs on while the stored one does not.
import { setImmediate as nextTurn } from "node:timers/promises";
import { equalJson } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { familyOf } from "../../policies/catalogue.ts";
import { policySpec } from "../code.ts";
import { declare } from "../declaration.ts";
import { titleOf } from "../documents/gather.ts";
import { compileObject, isFault, type Compiled, type Fault } from "./compile.ts";
import { isAmong, LACKING_KINDS } from "./kinds.ts";
import type { Finding, ObjectPolicy } from "./policy.ts";
import type { PolicySettings } from "../../policies/family.ts";
import { stampOf } from "./stamp.ts";
import { standInsFor, wasInForce } from "./stand-in.ts";
import { homeOf } from "../../policies/kyverno/names.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

let turns = 0;

/** Without what changes while its meaning does not. */
function trimmed(object: StoredObject): StoredObject {
  const { apiVersion, kind, spec } = object;
  const { name, namespace, uid, generation, creationTimestamp, labels, annotations: all = {} } = object.metadata;
  const annotations = Object.fromEntries(Object.entries(all).filter(([key]) => key !== LAST_APPLIED));
  const metadata = { name, namespace, uid, generation, creationTimestamp, labels, annotations };
  return { apiVersion, kind, metadata, spec: isAmong(LACKING_KINDS, object) ? undefined : spec };
}

export class Item {
  readonly title: string;
  readonly tenant: string | undefined;
  object: StoredObject;
  /** The document that its policy was made from. */
  running: StoredObject;
  readonly #wasInForce: boolean;
  readonly #birth: ObjectPolicy["birth"];
  #lastGood: StoredObject | undefined;
  #edition: ObjectPolicy["edition"] | undefined;
  #found: Finding | undefined;

  constructor(object: StoredObject) {
    this.title = titleOf(object);
    this.tenant = homeOf(object);
    this.object = this.running = trimmed(object);
    this.#wasInForce = wasInForce(object);
    const { creationTimestamp: time, resourceVersion = "" } = object.metadata;
    this.#birth = time ? { time, resourceVersion } : undefined;
  }

  /** False if nothing that matters has changed. */
  update(object: StoredObject): boolean {
    const [old, next] = [this.object, trimmed(object)];
    if (!equalJson(old, next)) this.object = next;
    return this.object !== old;
  }

  finding(outcome: Pick<Finding, "policy" | "fault">, { kind = "", metadata } = this.object): Finding {
    return { kind, title: this.title, uid: metadata.uid, generation: metadata.generation, ...outcome };
  }

  forget(): void {
    this.#found = undefined;
  }

  /** Gives the same until it is told to forget. */
  async compile(exceptions: readonly StoredObject[], trust: PolicySettings): Promise<Finding> {
    if (this.#found) return this.#found;
    // Many at once must not keep the thread from its watches and reports.
    await nextTurn();
    const { object } = this;
    const result = await compileObject(object, exceptions, trust);
    if (!isFault(result)) this.#lastGood = object;
    const outcome = isFault(result)
      ? await this.#fallBack(object, result, (it) => compileObject(it, exceptions, trust))
      : { policy: this.#run(object, result) };
    return (this.#found = this.finding(outcome, object));
  }

  async #fallBack(object: StoredObject, fault: Fault, compile: (it: StoredObject) => Promise<Compiled | Fault>) {
    const lastGood = this.#lastGood;
    const earlier = lastGood ? [lastGood, ...standInsFor(lastGood)] : this.#wasInForce ? standInsFor(object) : [];
    for (const candidate of earlier) {
      const result = await compile(candidate);
      if (isFault(result)) continue;
      const meanwhile =
        candidate === lastGood
          ? `generation ${lastGood.metadata.generation} stays in force`
          : "it was in force, so all that it matches is refused";
      // A mutating policy's stand-in validates, and keeps the name by which the config knows it.
      const name = result.name.replace(/^[^/]+/, familyOf(object)?.prefix ?? "");
      const policy = this.#run(candidate, { ...result, name });
      return { policy, fault: { ...fault, message: `${fault.message}; meanwhile ${meanwhile}` } };
    }
    return { fault };
  }

  #run(document: StoredObject, { name, place, source, plugin }: Compiled): ObjectPolicy {
    const stamp = stampOf({ ...document, kind: this.object.kind });
    if (this.#edition?.stamp !== stamp) this.#edition = { stamp, turn: ++turns };
    this.running = document;
    const declaration = declare(policySpec({ name, place, source, config: undefined }), plugin);
    return { name, place, source, declaration, tenant: this.tenant, edition: this.#edition, birth: this.#birth };
  }
}
