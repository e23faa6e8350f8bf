// From policies' results to what a report says.
import { reasonOf, summaryOf, type PolicyOutcome, type PolicyResult } from "../../admission/result.ts";
import { RESULTS, type Finding, type Result } from "./policy-report.ts";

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

export const gravestOf = (findings: readonly Finding[]): Result =>
  RESULTS.find((it) => findings.some(({ result }) => result === it)) ?? "skip";

/**
 * One finding for each policy that ran, the gravest of its calls and of `others`, and one for each other warning. A template is
 * meant to be mutated as its pods come, so there a change is a pass.
 */
export function findingsOf(
  results: readonly PolicyResult[],
  isTemplate = false,
  others: readonly Finding[] = [],
): Finding[] {
  const all = results.flatMap((found): Finding[] => {
    const outcome = isTemplate && found.outcome === "changed" ? "passed" : found.outcome;
    const isFlagged = outcome === "would-refuse" && found.code === undefined;
    const message =
      outcome === "changed" ? `would change: ${summaryOf(found)}` : (isFlagged ? summaryOf : reasonOf)(found);
    const result = RESULT_OF[outcome];
    return result ? [{ plugin: found.policy.name, result, message }] : [];
  });
  all.push(...others);
  all.sort((left, right) => RESULTS.indexOf(left.result) - RESULTS.indexOf(right.result));
  const findings = all.filter(({ plugin }, at) => all.findIndex((it) => it.plugin === plugin) === at);
  for (const { policy, warnings } of results)
    for (const message of warnings.filter(Boolean))
      if (!findings.some((it) => it.plugin === policy.name && it.message?.includes(message)))
        findings.push({ plugin: policy.name, result: "warn", message });
  return findings;
}
