import type { Rule } from "../sdk/plugin.ts";
import { covers } from "../sdk/rule-matching.ts";

export { isNamespaced, isNamespaceObject, ruleMatches } from "../sdk/rule-matching.ts";

const share = (left: readonly string[], right: readonly string[]) =>
  left.includes("*") || left.some((name) => covers(right, name));

/** Whether one request might match both. It errs towards yes. */
export function rulesOverlap(left: Rule, right: Rule): boolean {
  const parents = ({ resources }: Rule) => resources.map((pattern) => pattern.split("/")[0] ?? "");
  return (
    share(left.operations, right.operations) &&
    share(left.apiGroups, right.apiGroups) &&
    share(parents(left), parents(right))
  );
}
