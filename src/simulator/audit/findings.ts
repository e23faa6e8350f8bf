import { summaryOf, type PolicyOutcome } from "../../admission/result.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { admit, type Admission } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { reasonOf } from "../trace.ts";
import { resubmit, type Creator } from "./resubmit.ts";

/** A PolicyReport's results, the gravest first. */
export const RESULTS = ["error", "fail", "warn", "pass", "skip"] as const;

export type Result = (typeof RESULTS)[number];

export interface Finding {
  /** `sluice` where no one plugin is the source. */
  readonly plugin: string;
  readonly result: Result;
  readonly message?: string;
}

export interface Audited {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  readonly uid?: string;
  /** Whom it was judged as. */
  readonly user?: string;
  /** The gravest of its findings. */
  readonly result: Result;
  readonly findings: readonly Finding[];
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

/** One finding for each plugin that ran, the gravest of its calls, and one for each warning. */
function findingsOf({ results }: Admission): Finding[] {
  const all = results.flatMap((found): Finding[] => {
    const result = RESULT_OF[found.outcome];
    const message = found.outcome === "changed" ? `would change: ${summaryOf(found)}` : reasonOf(found);
    return result ? [{ plugin: found.policy.name, result, message }] : [];
  });
  all.sort((left, right) => RESULTS.indexOf(left.result) - RESULTS.indexOf(right.result));
  const byPlugin = all.filter(({ plugin }, at) => all.findIndex((it) => it.plugin === plugin) === at);
  const warnings = new Set(results.flatMap((it) => it.warnings).filter(Boolean));
  return [...byPlugin, ...[...warnings].map((message) => ({ plugin: "sluice", result: "warn" as const, message }))];
}

/** While it is judged, the object is not in the cluster, so it cannot collide with itself. */
export async function auditObject(
  engine: OfflineEngine,
  { apiVersion, kind }: ServedKind,
  object: StoredObject,
  creator?: Creator,
): Promise<Audited> {
  const { manifest, user, groups } = resubmit(object, creator);
  const { namespace, name, uid, resourceVersion } = object.metadata;
  const options = { user, groups, stored: Boolean(resourceVersion), pod: false, review: { pastRefusals: true } };
  const restore = engine.source.hide(object);
  const findings = await admit(engine, manifest, options)
    .then(findingsOf, (error: unknown): Finding[] => {
      if (!(error instanceof ManifestFault)) throw error;
      return [{ plugin: "sluice", result: "error", message: error.message }];
    })
    .finally(restore);
  const result = RESULTS.find((it) => findings.some((finding) => finding.result === it)) ?? "skip";
  return { apiVersion, kind, namespace, name, uid, user, result, findings };
}
