import { findingsOf, gravestOf } from "../../background/reports/findings.ts";
import { isApiError } from "../../kube/api-error.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { admit, admitChildren, admitStored, type Admission } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { concealerOf } from "../secrets/requests.ts";
import type { Child } from "../server/children.ts";
import type { Finding, Result, Scope } from "../../background/reports/policy-report.ts";
import { makesMorePods, recreationOf, type Creator } from "../../background/reports/resubmit.ts";

export interface Audited extends Scope {
  /** Whom it was judged as. */
  readonly user?: string;
  /** The gravest of its findings. */
  readonly result: Result;
  readonly findings: readonly Finding[];
}

export interface AuditOptions {
  readonly creator?: Creator;
  /** A workload's template is judged too. */
  readonly withChildren: boolean;
}

const HEARING_ALL = { pod: false, review: { pastRefusals: true } };

function reported(engine: OfflineEngine, { request, object, results, gaps }: Admission, isChild = false): Finding[] {
  const unjudged = gaps.map(({ policy, reason }): Finding => ({
    plugin: policy.name,
    result: "error",
    message: `not judged: ${reason}`,
  }));
  const conceal = concealerOf(engine.secrets, request, object);
  const lead = isChild ? `its ${request.kind.kind}: ` : "";
  return findingsOf(results, isChild, unjudged).map((it) => ({
    ...it,
    message: it.message && lead + conceal(it.message),
  }));
}

function notJudged(error: unknown): Finding[] {
  if (!(error instanceof ManifestFault) && !isApiError(error)) throw error;
  return [{ plugin: "sluice", result: "error", message: `not judged: ${error.message}` }];
}

async function findingsOfChildren(engine: OfflineEngine, workload: StoredObject): Promise<Finding[]> {
  const judgeOne = ({ object, user }: Child) => admit(engine, object, { user, ...HEARING_ALL });
  const children = await admitChildren(engine, workload, judgeOne, true);
  return children.flatMap((child) => reported(engine, child, true));
}

/** While it is judged, the object is not in the cluster, so it cannot collide with itself. */
export async function auditObject(
  engine: OfflineEngine,
  served: ServedKind,
  object: StoredObject,
  { creator, withChildren }: AuditOptions,
): Promise<Audited> {
  const { source } = engine;
  const request = recreationOf(served, object, creator);
  const { username: user, groups } = request.userInfo;
  const { namespace, name, uid, resourceVersion } = object.metadata;
  const storedAs = source.live
    ? (apiVersion: string) => source.stored({ ...served, apiVersion }, name, namespace)
    : undefined;
  const restore = source.hide(object);
  // What no server has stored is a manifest, which lacks its defaults.
  const admitted = resourceVersion
    ? admitStored(engine, request, { storedAs, ...HEARING_ALL })
    : admit(engine, request.object as StoredObject, { user, groups, ...HEARING_ALL });
  const findings = await admitted.then((admission) => reported(engine, admission), notJudged).finally(restore);
  if (withChildren && makesMorePods(object))
    findings.push(...(await findingsOfChildren(engine, object).catch(notJudged)));
  const result = gravestOf(findings);
  return { apiVersion: served.apiVersion, kind: served.kind, namespace, name, uid, user, result, findings };
}
