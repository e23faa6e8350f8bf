import { AsyncLocalStorage } from "node:async_hooks";
import { converge, type NamedController } from "../../background/converge.ts";
import { runsController } from "../../background/reconciler.ts";
import type { WriteVerb } from "../../sdk/reads.ts";
import type { Change } from "../../cluster/api.ts";
import { cloneJson } from "../../kube/json.ts";
import type { KindRef, KubeObject } from "../../kube/objects.ts";
import { admit, type Admission } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import { openEngine, type EngineOptions, type OfflineEngine } from "../open-engine.ts";
import { Store } from "./store.ts";

/** For a manifest. An AdmissionReview says all of this itself. */
export interface ReviewOptions {
  /** By default, a user to whom nothing is bound. */
  readonly user?: string;
  /** Besides those that authentication adds. */
  readonly groups?: readonly string[];
  /** For a manifest that names none. `default` by default. */
  readonly namespace?: string;
  /** `UPDATE` with an `oldObject`, and otherwise `CREATE`, by default. */
  readonly operation?: "CREATE" | "UPDATE" | "DELETE";
  /** By default it comes from the state; a DELETE falls back on the manifest. */
  readonly oldObject?: object;
}

/** Named one by one, since whatever is here is public for good. */
type Outcome = Pick<
  Admission,
  "allowed" | "code" | "message" | "plugin" | "fault" | "warnings" | "auditAnnotations" | "object" | "patch"
>;

export interface AttemptedWrite {
  readonly verb: WriteVerb;
  readonly resource: string;
  readonly name?: string;
  readonly namespace?: string;
  /** Absent for a delete. */
  readonly object?: KubeObject;
}

export interface ReviewResult extends Outcome {
  /** For a workload that is allowed: the pod that its controller would create, or what is refused on the way to it. */
  readonly pod?: Outcome;
  /** In order. They succeed, and are discarded. */
  readonly writes: AttemptedWrite[];
}

export interface Tester {
  /** Takes a manifest or an AdmissionReview through the mutators, then the validators. It changes neither that nor the state. */
  review(manifest: object, options?: ReviewOptions): Promise<ReviewResult>;
  /**
   * Runs the controllers of enforced plugins on every key, and on what their writes wake, until nothing changes. It resolves
   * to the writes that succeeded, which stay in the state. It rejects if a key keeps failing, or the writes never end.
   */
  reconcile(): Promise<AttemptedWrite[]>;
}

/** Keeps apart the writes of calls that run at the same time. */
const call = new AsyncLocalStorage<{ writes: AttemptedWrite[]; isKept: boolean }>();

function describeWrite({ resource }: KindRef, change: Change): AttemptedWrite {
  const { name, namespace } = "object" in change ? (change.object.metadata ?? {}) : change;
  return {
    verb: change.verb,
    resource,
    name,
    namespace,
    ...("object" in change && { object: cloneJson(change.object) }),
  };
}

function controllersOf(engine: OfflineEngine): NamedController[] {
  return engine.links
    .filter(runsController)
    .flatMap(({ name, scope, plugin: { controller, reads = {} } }) =>
      controller ? { name, scope, controller, reads, reader: engine.reader } : [],
    );
}

function outcomeOf(admission: Admission): Outcome {
  const { allowed, code, message, plugin, fault, warnings, auditAnnotations, object, patch } = admission;
  return { allowed, code, message, plugin, fault, warnings, auditAnnotations, object, patch };
}

/** Always on a state, and so never on a cluster. */
export async function openTester(options: EngineOptions & Required<Pick<EngineOptions, "state">>): Promise<Tester> {
  const engine = await openEngine(options);
  const discard = engine.source.write.bind(engine.source);
  const store = new Store(engine.source);
  engine.source.write = async (kind, change) => {
    const { writes, isKept } = call.getStore() ?? {};
    const described = describeWrite(kind, change);
    const stored = await (isKept ? store.write(kind, change) : discard(kind, change));
    writes?.push(described);
    return stored;
  };
  return {
    async review(manifest, { user, groups, namespace, oldObject, operation = oldObject ? "UPDATE" : "CREATE" } = {}) {
      const writes: AttemptedWrite[] = [];
      const request = { user, groups, namespace, operation, oldObject: oldObject as KubeObject | undefined };
      const admission = await call.run({ writes, isKept: false }, () => admit(engine, manifest, request));
      const unjudged = [admission, admission.pod].find((it) => it?.isUnjudged);
      if (unjudged) throw new ManifestFault(["apiVersion"], `not judged by ${unjudged.plugin}: ${unjudged.message}`);
      return { ...outcomeOf(admission), pod: admission.pod && outcomeOf(admission.pod), writes };
    },
    async reconcile() {
      const writes: AttemptedWrite[] = [];
      await call.run({ writes, isKept: true }, () => converge(controllersOf(engine)));
      return writes;
    },
  };
}
