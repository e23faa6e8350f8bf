import { AsyncLocalStorage } from "node:async_hooks";
import type { WriteVerb } from "../../sdk/reads.ts";
import type { Change } from "../../cluster/api.ts";
import { cloneJson } from "../../kube/json.ts";
import type { KindRef, KubeObject } from "../../kube/objects.ts";
import { admit, type Admission } from "../admit.ts";
import { openEngine, type EngineOptions } from "../open-engine.ts";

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

interface AttemptedWrite {
  readonly verb: WriteVerb;
  readonly resource: string;
  readonly name?: string;
  readonly namespace?: string;
  /** Absent for a delete. */
  readonly object?: KubeObject;
}

export interface ReviewResult extends Outcome {
  /** For a workload that is allowed: the pod that its controller would create, which may be refused all the same. */
  readonly pod?: Outcome;
  /** In order. They succeed, and are discarded. */
  readonly writes: AttemptedWrite[];
}

export interface Tester {
  /** Takes a manifest or an AdmissionReview through the mutators, then the validators. It changes neither that nor the state. */
  review(manifest: object, options?: ReviewOptions): Promise<ReviewResult>;
}

/** Keeps apart the writes of reviews that run at the same time. */
const writesOfReview = new AsyncLocalStorage<AttemptedWrite[]>();

function describeWrite({ resource }: KindRef, change: Change): AttemptedWrite {
  const { name, namespace } = "object" in change ? (change.object.metadata ?? {}) : change;
  return { resource, name, namespace, ...cloneJson(change) };
}

function outcomeOf(admission: Admission): Outcome {
  const { allowed, code, message, plugin, fault, warnings, auditAnnotations, object, patch } = admission;
  return { allowed, code, message, plugin, fault, warnings, auditAnnotations, object, patch };
}

/** Always on a state, and so never on a cluster. */
export async function openTester(options: EngineOptions & Required<Pick<EngineOptions, "state">>): Promise<Tester> {
  const engine = await openEngine(options);
  const discard = engine.source.write.bind(engine.source);
  engine.source.write = (kind, change) => {
    writesOfReview.getStore()?.push(describeWrite(kind, change));
    return discard(kind, change);
  };
  return {
    async review(manifest, { user, groups, namespace, oldObject, operation = oldObject ? "UPDATE" : "CREATE" } = {}) {
      const writes: AttemptedWrite[] = [];
      const request = { user, groups, namespace, operation, oldObject: oldObject as KubeObject | undefined };
      const admission = await writesOfReview.run(writes, () => admit(engine, manifest, request));
      return { ...outcomeOf(admission), pod: admission.pod && outcomeOf(admission.pod), writes };
    },
  };
}
