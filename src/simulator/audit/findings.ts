import { summaryOf, type PolicyOutcome } from "../../admission/result.ts";
import { isApiError } from "../../kube/api-error.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { admit, admitChildren, type Admission } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { concealerOf } from "../secrets/requests.ts";
import type { Child } from "../server/children.ts";
import { reasonOf } from "../trace.ts";
import { RESULTS, type Finding, type Result, type Scope } from "./policy-report.ts";
import { makesMorePods, resubmit, type Creator } from "./resubmit.ts";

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

const RESULT_OF: Record<PolicyOutcome, Result | undefined> = {
  failed: "error",
  refused: "fail",
  "would-refuse": "warn",
  "would-change": "warn",
  changed: "warn",
  passed: "pass",
  exempted: "skip",
  skipped: undefined,
};

const HEARING_ALL = { pod: false, review: { pastRefusals: true } };

/** One finding for each plugin that ran, the gravest of its calls, and one for each warning. */
function findingsOf(engine: OfflineEngine, { request, object, results, gaps }: Admission, isChild = false): Finding[] {
  const all = results.flatMap((found): Finding[] => {
    // A template is meant to be mutated as its pods come.
    const outcome = isChild && found.outcome === "changed" ? "passed" : found.outcome;
    const message = outcome === "changed" ? `would change: ${summaryOf(found)}` : reasonOf(found);
    const result = RESULT_OF[outcome];
    return result ? [{ plugin: found.policy.name, result, message }] : [];
  });
  for (const { policy, reason } of gaps)
    all.push({ plugin: policy.name, result: "error", message: `not judged: ${reason}` });
  all.sort((left, right) => RESULTS.indexOf(left.result) - RESULTS.indexOf(right.result));
  const byPlugin = all.filter(({ plugin }, at) => all.findIndex((it) => it.plugin === plugin) === at);
  const warnings = new Set(results.flatMap((it) => it.warnings).filter(Boolean));
  const conceal = concealerOf(engine.secrets, request, object);
  const lead = isChild ? `its ${request.kind.kind}: ` : "";
  return [...byPlugin, ...[...warnings].map((message) => ({ plugin: "sluice", result: "warn" as const, message }))].map(
    (it) => ({ ...it, message: it.message && lead + conceal(it.message) }),
  );
}

function notJudged(error: unknown): Finding[] {
  if (!(error instanceof ManifestFault) && !isApiError(error)) throw error;
  return [{ plugin: "sluice", result: "error", message: `not judged: ${error.message}` }];
}

async function findingsOfChildren(engine: OfflineEngine, workload: StoredObject): Promise<Finding[]> {
  const judgeOne = ({ object, user }: Child) => admit(engine, object, { user, ...HEARING_ALL });
  const children = await admitChildren(engine, workload, judgeOne, true);
  return children.flatMap((child) => findingsOf(engine, child, true));
}

/** While it is judged, the object is not in the cluster, so it cannot collide with itself. */
export async function auditObject(
  engine: OfflineEngine,
  served: ServedKind,
  object: StoredObject,
  { creator, withChildren }: AuditOptions,
): Promise<Audited> {
  const { source } = engine;
  const { manifest, user, groups } = resubmit(object, creator);
  const { namespace, name, uid, resourceVersion } = object.metadata;
  const storedAs = source.live
    ? (apiVersion: string) => source.stored({ ...served, apiVersion }, name, namespace)
    : undefined;
  const restore = source.hide(object);
  const findings = await admit(engine, manifest, {
    user,
    groups,
    stored: Boolean(resourceVersion),
    storedAs,
    ...HEARING_ALL,
  })
    .then((admission) => findingsOf(engine, admission), notJudged)
    .finally(restore);
  if (withChildren && makesMorePods(object))
    findings.push(...(await findingsOfChildren(engine, object).catch(notJudged)));
  const result = RESULTS.find((it) => findings.some((finding) => finding.result === it)) ?? "skip";
  return { apiVersion: served.apiVersion, kind: served.kind, namespace, name, uid, user, result, findings };
}
