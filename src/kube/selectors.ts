import { own } from "./json.ts";

export interface SelectorRequirement {
  readonly key?: string | null;
  readonly operator?: string | null;
  readonly values?: readonly string[] | null;
}

export interface LabelSelector {
  readonly matchLabels?: Readonly<Record<string, string>> | null;
  readonly matchExpressions?: readonly SelectorRequirement[] | null;
}

export type Labels = Readonly<Record<string, string>> | null | undefined;

function meets({ key, operator, values }: SelectorRequirement, labels: Labels): boolean {
  const value = own(labels, key ?? "");
  const listed = value !== undefined && (values?.includes(value) ?? false);
  switch (operator) {
    case "In":
      return listed;
    case "NotIn":
      return !listed;
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    default:
      throw new Error(`the selector on the label ${key} has the unknown operator ${JSON.stringify(operator)}`);
  }
}

/** An empty selector matches everything. Throws on an unknown operator. */
export function matchesSelector({ matchLabels, matchExpressions }: LabelSelector, labels: Labels): boolean {
  for (const key in matchLabels) if (own(labels, key) !== matchLabels[key]) return false;
  return matchExpressions?.every((requirement) => meets(requirement, labels)) ?? true;
}

function requirementText({ key, operator, values }: SelectorRequirement): string {
  if (operator?.endsWith("In")) return `${key} ${operator.toLowerCase()} (${values?.join()})`;
  return operator === "Exists" ? `${key}` : `!${key}`;
}

/** As a query takes it. The selector must be valid. */
export function selectorText({ matchLabels, matchExpressions }: LabelSelector = {}): string {
  const labels = Object.entries(matchLabels ?? {}).map((label) => label.join("="));
  return [...labels, ...(matchExpressions ?? []).map(requirementText)].sort().join();
}
