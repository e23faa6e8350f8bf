// The cluster agent's disruption budget and priority class, which clusters and two Settings hold.
import { shape, type Read, type StoredObject, type View } from "../../../sdk/index.ts";
import { MANAGEMENT_API_VERSION } from "../rules.ts";
import { parseInteger } from "./go-values.ts";
import { check, invalid } from "./review.ts";

const FEATURE = "cluster-agent-scheduling-customization";
const FIELD = "spec.clusterAgentDeploymentCustomization.schedulingCustomization";
const MAX_PRIORITY = 1_000_000_000;

export interface Feature extends StoredObject {
  spec?: { value?: boolean | null } | null;
  status?: { default?: boolean | null } | null;
}

export const features: Read<Feature> = {
  apiVersion: MANAGEMENT_API_VERSION,
  kind: "Feature",
  resource: "features",
  fields: ["spec.value", "status.default"],
};

const budget = shape.object({ minAvailable: shape.string, maxUnavailable: shape.string });
const priority = shape.object({ value: shape.integer, preemptionPolicy: shape.string });

export const schedulingCustomization = shape.object({ podDisruptionBudget: budget, priorityClass: priority });

export type Budget = shape.Infer<typeof budget>;
export type Priority = shape.Infer<typeof priority>;

interface Scheduled {
  spec?: {
    clusterAgentDeploymentCustomization?: {
      schedulingCustomization?: shape.Infer<typeof schedulingCustomization> | null;
    } | null;
  } | null;
}

const isAmount = (text: string) => /^(?:[1-9]?\d|100)%$/.test(text) || (parseInteger(text) ?? -1n) >= 0n;

/** `bounds` names the fields that must hold an amount. */
export function budgetFault(given: Budget, bounds: readonly (keyof Budget)[]): string | undefined {
  if ([given.minAvailable, given.maxUnavailable].every((text) => text && text !== "0")) {
    return "only one of minAvailable and maxUnavailable may be other than 0";
  }
  const bad = bounds.find((bound) => !isAmount(given[bound] ?? ""));
  return bad && `${bad} must be a whole number from 0, or a percentage from 0% to 100%`;
}

function clusterBudgetFault(given: Budget): string | undefined {
  const bounds = (["minAvailable", "maxUnavailable"] as const).filter((bound) => given[bound]);
  if (bounds.length === 0) return "needs minAvailable or maxUnavailable";
  if (given.minAvailable === "0" && given.maxUnavailable === "0")
    return "minAvailable and maxUnavailable may not both be 0";
  return budgetFault(given, bounds);
}

export function priorityFault({ value, preemptionPolicy }: Priority): string | undefined {
  if (preemptionPolicy && preemptionPolicy !== "Never" && preemptionPolicy !== "PreemptLowerPriority") {
    return "preemptionPolicy must be Never or PreemptLowerPriority";
  }
  return Math.abs(Number(value ?? 0)) > MAX_PRIORITY
    ? `value must be from -${MAX_PRIORITY} to ${MAX_PRIORITY}`
    : undefined;
}

const budgetKey = (given: Budget) => JSON.stringify([given.minAvailable ?? "", given.maxUnavailable ?? ""]);
const priorityKey = (given: Priority) => JSON.stringify([String(given.value ?? 0), given.preemptionPolicy ?? null]);

const schedulingOf = (cluster: Scheduled | undefined) =>
  cluster?.spec?.clusterAgentDeploymentCustomization?.schedulingCustomization ?? {};

export async function checkScheduling(
  cluster: Scheduled,
  old: Scheduled | undefined,
  known: View<Feature>,
): Promise<void> {
  const [now, before] = [schedulingOf(cluster), schedulingOf(old)];
  if (!now.podDisruptionBudget && !now.priorityClass) return;
  const feature = await known.getOrFetch(FEATURE);
  if (!feature) throw invalid(FIELD, `the Feature ${FEATURE} does not exist`, 500);
  const isEnabled = (feature.spec?.value ?? feature.status?.default) === true;

  function partFault<T>(
    part: T | null | undefined,
    oldPart: T | null | undefined,
    keyOf: (part: T) => string,
    faultOf: (part: T) => string | undefined,
  ) {
    if (!part) return undefined;
    if (isEnabled) return faultOf(part);
    return oldPart && keyOf(oldPart) === keyOf(part)
      ? undefined
      : `may only be kept or removed while the Feature ${FEATURE} is off`;
  }
  check(
    `${FIELD}.podDisruptionBudget`,
    partFault(now.podDisruptionBudget, before.podDisruptionBudget, budgetKey, clusterBudgetFault),
  );
  check(`${FIELD}.priorityClass`, partFault(now.priorityClass, before.priorityClass, priorityKey, priorityFault));
}
