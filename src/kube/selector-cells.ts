// A selector can say only "and". So "outside this selector" takes one for each of its terms.
import type { LabelSelector, SelectorRequirement } from "./selectors.ts";

export type Terms = readonly SelectorRequirement[];

const OPPOSITE: Record<string, string> = { In: "NotIn", NotIn: "In", Exists: "DoesNotExist", DoesNotExist: "Exists" };

export const termsOf = ({ matchLabels, matchExpressions }: LabelSelector = {}): Terms => [
  ...Object.entries(matchLabels ?? {}).map(([key, value]) => ({ key, operator: "In", values: [value] })),
  ...(matchExpressions ?? []),
];

/** What `cell` selects and `terms` do not, in parts that do not overlap. */
export const outside = (cell: Terms, terms: Terms): Terms[] =>
  terms.map((term, at) => [...cell, ...terms.slice(0, at), { ...term, operator: OPPOSITE[term.operator ?? ""] }]);
