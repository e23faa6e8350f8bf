import { AsyncLocalStorage } from "node:async_hooks";
import { ControllerFault, converge, type NamedController } from "../../background/converge.ts";
import { runsController } from "../../background/reconciler.ts";
import type { WriteVerb } from "../../sdk/reads.ts";
import type { Change } from "../../cluster/api.ts";
import { cloneJson } from "../../kube/json.ts";
import type { KindRef, KubeObject, StoredObject } from "../../kube/objects.ts";
import { admit, asCreated, type Admission, type AdmitOptions } from "../admit.ts";
import { exceptionOf, type Exception } from "../exceptions.ts";
import { watched } from "../loops/watchdog.ts";
import { ManifestFault } from "../manifest-fault.ts";
import { openEngine, type EngineOptions, type OfflineEngine } from "../open-engine.ts";
import { Store } from "../server/store.ts";
import type { TypeMeta } from "../server/kinds.ts";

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
  /** Such as `exec`, `scale` or `ephemeralcontainers`. It sets the operation. */
  readonly subresource?: string;
  /** What is sent to the subresource, as a merge patch: `{ command: ["sh"] }`, or `{ spec: { replicas: 3 } }`. */
  readonly body?: object;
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
  /** What plugins threw, in any mode, on the manifest or its pod. */
  readonly exceptions: Exception[];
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

/** What the cases in YAML need beyond a tester. */
export interface CaseTester extends Tester {
  /** Stores what was admitted. */
  keep(admission: Admission): Promise<void>;
  judge(manifest: object, options?: ReviewOptions): Promise<{ admission: Admission; result: ReviewResult }>;
  stored(which: KubeObject): Promise<KubeObject | undefined>;
}

/** How long a controller may keep the thread busy. */
const BUSY_MS = 12_000;

/** Always on a state, and so never on a cluster. */
export async function openTester(options: EngineOptions & Required<Pick<EngineOptions, "state">>): Promise<CaseTester> {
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
  const judge: CaseTester["judge"] = async (manifest, given = {}) => {
    const {
      user,
      groups,
      namespace,
      oldObject,
      subresource,
      body,
      operation = oldObject ? "UPDATE" : "CREATE",
    } = given;
    const writes: AttemptedWrite[] = [];
    const request = { user, groups, namespace, operation, oldObject, subresource, body } as AdmitOptions;
    const admission = await call.run({ writes, isKept: false }, () => admit(engine, manifest, request));
    const { pod } = admission;
    const unjudged = [admission, pod].find((it) => it?.isUnjudged);
    if (unjudged) throw new ManifestFault(["apiVersion"], `not judged by ${unjudged.plugin}: ${unjudged.message}`);
    const exceptions = [admission, pod].flatMap((it) => it?.exceptions ?? []);
    return { admission, result: { ...outcomeOf(admission), pod: pod && outcomeOf(pod), exceptions, writes } };
  };
  return {
    judge,
    review: async (manifest, given) => (await judge(manifest, given)).result,
    async reconcile() {
      const writes: AttemptedWrite[] = [];
      engine.catchUp();
      const run = () => call.run({ writes, isKept: true }, () => converge(controllersOf(engine)));
      await watched("a controller", BUSY_MS, run).catch((error: unknown) => {
        if (!(error instanceof ControllerFault)) throw error;
        const { place } = exceptionOf(engine, error.plugin, error.cause);
        if (place) error.message = `${place}: ${error.message}`;
        throw error;
      });
      return writes;
    },
    async keep({ allowed, request, object }) {
      if (!allowed) return;
      const { operation, name = "", namespace, oldObject } = request;
      const kind = await engine.findKind((object ?? oldObject) as TypeMeta);
      if (!object)
        await store.write(kind, { verb: "delete", name, namespace: kind.namespaced ? namespace : undefined });
      else engine.source.put((operation === "CREATE" ? asCreated(object) : object) as StoredObject);
    },
    async stored(which) {
      const kind = await engine.findKind(which as TypeMeta);
      const { name = "", namespace = "default" } = which.metadata;
      return engine.source.get(kind, name, kind.namespaced ? namespace : undefined);
    },
  };
}
