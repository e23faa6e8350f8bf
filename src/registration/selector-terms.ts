import { equalJson, own } from "../kube/json.ts";
import type { LabelSelector, SelectorRequirement } from "../kube/selectors.ts";

/** As the API server stores it: without empty lists and maps. */
export function normalizeSelector({ matchLabels, matchExpressions }: LabelSelector = {}): LabelSelector {
  return {
    matchLabels: Object.keys(matchLabels ?? {}).length > 0 ? matchLabels : undefined,
    matchExpressions: matchExpressions?.length
      ? matchExpressions.map(({ key, operator, values }) => ({
          key,
          operator,
          values: values?.length ? values : undefined,
        }))
      : undefined,
  };
}

const among = (terms: readonly SelectorRequirement[] | null | undefined, term: SelectorRequirement) =>
  terms?.some((other) => equalJson(other, term)) ?? false;

/** `wanted`, with the terms of `live` that others added: those that are not in `applied`, which Sluice last wrote. */
export function mergeSelector(live: LabelSelector, applied: LabelSelector, wanted: LabelSelector): LabelSelector {
  const othersLabels = Object.entries(live.matchLabels ?? {}).filter(
    ([key]) => own(applied.matchLabels, key) === undefined,
  );
  // The live order stands, as a provider may put its terms first.
  const kept = (live.matchExpressions ?? []).filter(
    (term) => among(wanted.matchExpressions, term) || !among(applied.matchExpressions, term),
  );
  return normalizeSelector({
    matchLabels: { ...Object.fromEntries(othersLabels), ...wanted.matchLabels },
    matchExpressions: [...kept, ...(wanted.matchExpressions ?? []).filter((term) => !among(kept, term))],
  });
}
