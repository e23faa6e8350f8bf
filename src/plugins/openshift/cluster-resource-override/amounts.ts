// The requests and the CPU limit that follow from a container's limits.
import { Quantity } from "../../../sdk/kube.ts";

export type Resource = "cpu" | "memory";

export type Amounts = Partial<Record<Resource, Quantity>>;

/** 0 turns a step off. */
export interface Percentages {
  readonly limitCPUToMemoryPercent: number;
  readonly cpuRequestToLimitPercent: number;
  readonly memoryRequestToLimitPercent: number;
}

export interface Override {
  readonly list: "requests" | "limits";
  readonly resource: Resource;
  readonly amount: Quantity;
}

const MEBIBYTE = 2n ** 20n;
const MILLICORES_PER_BYTE = 1000 / 2 ** 30;
const LEAST = { cpu: Quantity.fromMilliValue(1), memory: Quantity.fromValue(MEBIBYTE, "binary") };

/** OpenShift works in doubles and truncates, so 35% of 700m is 244m. Its result is a 64-bit integer. */
const truncated = (millicores: number) => BigInt(Math.trunc(Math.max(0, Math.min(millicores, 2 ** 63 - 1024))));

export function overridesFor({ cpu, memory }: Amounts, percent: Percentages, floors: Amounts): Override[] {
  const overrides: Override[] = [];
  function set(list: Override["list"], resource: Resource, computed: Quantity): Quantity {
    let amount = computed;
    for (const floor of [LEAST[resource], floors[resource]]) if (floor && amount.compare(floor) < 0) amount = floor;
    overrides.push({ list, resource, amount });
    return amount;
  }

  if (memory && percent.memoryRequestToLimitPercent > 0) {
    const bytes = (memory.value() * BigInt(percent.memoryRequestToLimitPercent)) / 100n;
    const step = memory.format === "binary" ? MEBIBYTE : 1_000_000n;
    set("requests", "memory", Quantity.fromValue(bytes - (bytes % step), memory.format));
  }
  let cpuLimit = cpu;
  if (memory && percent.limitCPUToMemoryPercent > 0) {
    const millicores = Number(memory.value()) * (percent.limitCPUToMemoryPercent / 100) * MILLICORES_PER_BYTE;
    cpuLimit = set("limits", "cpu", Quantity.fromMilliValue(truncated(millicores)));
  }
  if (cpuLimit && percent.cpuRequestToLimitPercent > 0) {
    const millicores = Number(cpuLimit.milliValue()) * (percent.cpuRequestToLimitPercent / 100);
    set("requests", "cpu", Quantity.fromMilliValue(truncated(millicores), cpuLimit.format));
  }
  return overrides;
}
