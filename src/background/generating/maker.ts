// The writes of a GeneratingPolicy. None touches an object that the policy did not make.
import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { pause } from "../../base/retry.ts";
import { isApiError } from "../../kube/api-error.ts";
import { stringifyJson } from "../../kube/json.ts";
import type { KindPart, StoredObject } from "../../kube/objects.ts";
import { tableName } from "../../snapshot/needs.ts";
import { failureLog } from "../failure-log.ts";
import { isNamespaceGoing } from "../jobs/job-queue.ts";
import { textOf } from "../wakes.ts";
import { Brake, titleOf, turnTo, type Bench } from "./craft.ts";
import type { MadeObject } from "./made-objects.ts";
import { idOf, objectKeyOf, originOf } from "./origin.ts";
import type { Sources } from "./sources.ts";

const MAX_KINDS = 16;
const LOOK_MS = 50;

/** The policy's word holds for all but the metadata that others have added. */
function replacing({ metadata: held, status }: StoredObject, wanted: StoredObject): StoredObject {
  const metadata = {
    ...held,
    ...wanted.metadata,
    labels: { ...held.labels, ...wanted.metadata.labels },
    annotations: { ...held.annotations, ...wanted.metadata.annotations },
    finalizers: [...new Set([...(held.finalizers ?? []), ...(wanted.metadata.finalizers ?? [])])],
  };
  return { ...wanted, metadata, status };
}

export class Maker {
  readonly #brake = new Brake(60_000);
  /** By object: a digest of what was last asked for, and the version that it led to. */
  readonly #written = new LRUCache<string, string>({ maxSize: 20_000, sizeCalculation: () => 1 });
  readonly #logTaken: ReturnType<typeof failureLog>;

  constructor(
    private readonly bench: Bench,
    private readonly sources: Sources | undefined,
  ) {
    const log = bench.site.log.child({ plugin: bench.link.name });
    this.#logTaken = failureLog(log, "an object that a policy would make is someone else's, and is left alone");
  }

  /** What the policy has made for this trigger. A kind that cannot be watched is left out, and shows as trouble. */
  async existing(trigger: string): Promise<MadeObject[]> {
    const { link, entry, made, site } = this.bench;
    for (const kind of entry.made)
      while (!made.of(kind).isReady && !made.of(kind).trouble) {
        await pause(LOOK_MS);
        site.signal.throwIfAborted();
      }
    return made.madeFor(link.name, trigger, entry.made);
  }

  async make(trigger: string, kind: KindPart, wanted: StoredObject): Promise<void> {
    const { site, made } = this.bench;
    const [id, { name, namespace }] = [objectKeyOf(wanted), wanted.metadata];
    const read = () => site.source.get(kind, name, namespace);
    await turnTo("read", this.bench);
    const held = await read();
    const [theirs, ours] = [held && originOf(held), originOf(wanted)];
    // Two triggers that ask for one object must not take turns at it.
    const isAnothers = theirs?.trigger !== undefined && ours?.trigger !== undefined && theirs.trigger !== ours.trigger;
    if (held && (theirs?.policy !== ours?.policy || isAnothers || held.metadata.deletionTimestamp)) {
      if (theirs?.policy !== ours?.policy) this.#logTaken(titleOf(held), trigger);
      return this.sources?.noteLive(trigger, id, read, held);
    }
    const digest = hash("sha1", stringifyJson(wanted), "base64");
    if (held && this.#written.get(id) === digest + held.metadata.resourceVersion) return;
    if (this.#brake.holds(id)) throw new Error(`${titleOf(wanted)} keeps changing, so it is restored less often`);
    await this.#enter(kind);
    await turnTo("write", this.bench);
    const change = held
      ? ({ verb: "update", object: replacing(held, wanted) } as const)
      : ({ verb: "create", object: wanted } as const);
    const stored = await site.source.write(kind, change).catch((error: unknown) => {
      if (!isNamespaceGoing(error)) throw error;
    });
    if (!stored) return;
    this.#written.set(id, digest + stored.metadata.resourceVersion);
    made.note(kind, stored);
  }

  async remove({ kind, name, namespace, uid }: MadeObject): Promise<void> {
    await turnTo("write", this.bench);
    await this.bench.site.source.write(kind, { verb: "delete", name, namespace, uid }).catch((error: unknown) => {
      // Another object has taken its name.
      if (!isApiError(error, 409)) throw error;
    });
    this.bench.made.of(kind).objects.delete(textOf({ name, namespace }));
  }

  /** The next holder of the Lease must know where to look for what was made. */
  async #enter(kind: KindPart): Promise<void> {
    const { entry, ledger } = this.bench;
    if (!entry.made.some((it) => tableName(it) === tableName(kind))) {
      if (entry.made.length === MAX_KINDS) throw new Error(`a policy may make at most ${MAX_KINDS} kinds`);
      entry.made.push(kind);
    }
    if (!ledger.holds(idOf(entry.name), kind)) await ledger.save();
  }
}
