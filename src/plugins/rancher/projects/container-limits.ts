// The default requests and limits for containers, which a project holds in its spec and a namespace in an annotation.
import { Quantity } from "../../../sdk/kube.ts";
import { invalid, refuseAll } from "../rbac/checks.ts";

const PAIRS = [
  ["requestsCpu", "limitsCpu"],
  ["requestsMemory", "limitsMemory"],
] as const;

export const CONTAINER_LIMIT_KEYS = PAIRS.flat();

export type ContainerLimits = Partial<Record<(typeof CONTAINER_LIMIT_KEYS)[number], string | null>>;

/** Empty means unset. Rancher parses these texts without trimming them. */
export function readQuantity(field: string, text: string | null | undefined, code: number): Quantity | undefined {
  if (!text) return undefined;
  const amount = text === text.trim() ? Quantity.parse(text) : undefined;
  if (!amount) throw invalid(field, `${JSON.stringify(text)} is not a quantity`, code);
  return amount;
}

export function checkContainerLimits(field: string, limits: ContainerLimits): void {
  const faults = PAIRS.flatMap(([requestKey, limitKey]) => {
    const [request, limit] = [requestKey, limitKey].map((key) => readQuantity(`${field}.${key}`, limits[key], 400));
    if (!request || !limit || request.compare(limit) <= 0) return [];
    return `${field}: ${requestKey} (${limits[requestKey]}) exceeds ${limitKey} (${limits[limitKey]})`;
  });
  refuseAll(faults);
}
