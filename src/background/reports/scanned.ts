// Which policies are asked about stored objects, and how they want to be reported.
import { rulesOfPhase } from "../../admission/policy.ts";
import { objectsAt } from "../../kube/defaults/fields.ts";
import { own, parseJson } from "../../kube/json.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { GUARD } from "../../plan/objects/settings.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import { EXCEPTION } from "../../policies/kyverno/names.ts";
import type { Rule } from "../../sdk/plugin.ts";
import { covers } from "../../sdk/rule-matching.ts";
import { versionFor } from "../jobs/served-kinds.ts";
import type { Finding } from "./policy-report.ts";
import { COUNTED_ALREADY } from "./resubmit.ts";

/** What the log and metrics call this work. No plugin can have the name. */
export const REPORTS = "sluice:reports";

const SEVERITIES = ["critical", "high", "medium", "low", "info"];

export interface Reporting extends Pick<Finding, "category" | "severity" | "scored"> {
  readonly isScanned: boolean;
}

const known = new WeakMap<object, Reporting>();

/** Kyverno's marks count on Kubernetes' own policies too. */
function readReporting(all: readonly StoredObject[]): Reporting {
  const documents = all.filter(({ kind }) => kind !== EXCEPTION);
  const annotation = (key: string) =>
    documents.map((it) => own(it.metadata.annotations, `policies.kyverno.io/${key}`)).find(Boolean);
  const isLeftOut =
    documents.some(({ metadata }) => own(metadata.labels, "reports.kyverno.io/disabled") !== undefined) ||
    objectsAt(documents[0], "spec.evaluation.background")[0]?.enabled === false;
  return {
    isScanned: !isLeftOut,
    category: annotation("category"),
    // The API server would refuse the whole report for any other.
    severity: SEVERITIES.find((it) => it === annotation("severity")),
    scored: annotation("scored") !== "false",
  };
}

export function reportingOf({ name, source }: PlannedPolicy): Reporting {
  if (!("family" in source)) return { isScanned: name !== GUARD && !COUNTED_ALREADY.includes(name) };
  const reporting = known.get(source) ?? readReporting(parseJson(source.json) as StoredObject[]);
  known.set(source, reporting);
  return reporting;
}

export function scannedRules(policy: PlannedPolicy): Rule[] {
  const rules = reportingOf(policy).isScanned ? policy.phases.flatMap((phase) => rulesOfPhase(policy, phase)) : [];
  return rules.filter(({ operations }) => covers(operations, "CREATE"));
}

/** By the version in which they want its objects. */
export function judgesOf<P extends PlannedPolicy>(kind: ServedKind, policies: readonly P[]): Map<string, P[]> {
  const judges = new Map<string, P[]>();
  for (const policy of policies) {
    const version = versionFor(kind, scannedRules(policy), ["CREATE"]);
    if (version) judges.set(version, [...(judges.get(version) ?? []), policy]);
  }
  return judges;
}
