// The order in which SCCs are tried. The weights are OpenShift's: others would give a pod another SCC.
import type { DefaultedScc } from "./constraints.ts";

const STRATEGY_WEIGHTS = new Map<unknown, number>([
  ["MustRunAs", 10_000],
  ["MustRunAsRange", 20_000],
  ["MustRunAsNonRoot", 30_000],
  ["RunAsAny", 40_000],
]);

const HARMLESS_VOLUMES = new Set(["configMap", "downwardAPI", "emptyDir", "none", "projected", "secret"]);

function volumeWeight(types: readonly string[]): number {
  if (types.includes("hostPath") || types.includes("*")) return 200_000;
  return types.every((type) => HARMLESS_VOLUMES.has(type)) ? 0 : 100_000;
}

const namesAll = (capabilities: readonly string[]) => capabilities.some((name) => name.toUpperCase() === "ALL");

function capabilityWeight(scc: DefaultedScc): number {
  const allowed = scc.allowedCapabilities ?? [];
  const dropped = scc.requiredDropCapabilities ?? [];
  const weight =
    5000 +
    300 * (scc.defaultAddCapabilities?.length ?? 0) +
    (allowed.includes("*") || namesAll(allowed) ? 4000 : 10 * allowed.length) -
    (namesAll(dropped) ? 3000 : 50 * dropped.length);
  return Math.min(Math.max(weight, 0), 9999);
}

/** How much an SCC permits. Each weight exceeds the sum of those below it. */
export function laxityOf(scc: DefaultedScc): number {
  return (
    (scc.allowPrivilegedContainer ? 1_600_000 : 0) +
    (scc.allowHostPorts ? 800_000 : 0) +
    (scc.allowHostNetwork ? 400_000 : 0) +
    volumeWeight(scc.volumes) +
    (STRATEGY_WEIGHTS.get(scc.runAsUser?.type) ?? 0) +
    (STRATEGY_WEIGHTS.get(scc.seLinuxContext?.type) ?? 0) +
    capabilityWeight(scc)
  );
}

export interface Ranked {
  readonly name: string;
  readonly priority: number;
  readonly laxity: number;
}

/** The highest priority first, then the strictest, then by name. */
export function byRank(left: Ranked, right: Ranked): number {
  return right.priority - left.priority || left.laxity - right.laxity || (left.name < right.name ? -1 : 1);
}
