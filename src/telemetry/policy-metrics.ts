import { Gauge, type Registry } from "prom-client";
import type { Policy } from "../admission/policy.ts";
import { registerTallied } from "./tallied-metric.ts";
import { SECONDS_BUCKETS } from "./tally.ts";
import { CALL_RESULTS, hookStart, POLICY_CELLS, sumRows, TIME_CELLS } from "./worker-tally.ts";

export interface MeasuredPolicy {
  readonly policy: Policy;
  readonly tally: SharedArrayBuffer;
  /** Why it runs apart from the others, if it does. */
  readonly apartFor: string | undefined;
}

/** The series follow the plan in force. A policy keeps its counts for as long as its name stays in the plan. */
export function registerPolicyMetrics(
  registry: Registry,
  inForce: () => readonly MeasuredPolicy[],
  waits: SharedArrayBuffer,
): void {
  registerTallied(
    registry,
    { name: "sluice_queue_wait_seconds", help: "Time until a worker took a review.", buckets: SECONDS_BUCKETS },
    () => [{ labels: {}, cells: sumRows(waits, TIME_CELLS) }],
  );
  const hooks = () =>
    inForce().flatMap(({ policy, tally }) => {
      const sums = sumRows(tally, POLICY_CELLS);
      return policy.phases.map((phase) => ({
        labels: { plugin: policy.name, phase },
        cells: sums.subarray(hookStart(phase)),
      }));
    });
  registerTallied(
    registry,
    { name: "sluice_plugin_duration_seconds", help: "Time in a plugin's hook.", buckets: SECONDS_BUCKETS },
    hooks,
  );
  registerTallied(registry, { name: "sluice_plugin_calls_total", help: "Results of a plugin's hook." }, () =>
    hooks().flatMap(({ labels, cells }) =>
      CALL_RESULTS.map((result, at) => ({ labels: { ...labels, result }, cells: cells.subarray(TIME_CELLS + at) })),
    ),
  );
  new Gauge({
    name: "sluice_plugin_isolated",
    help: "1 for a plugin that has stalled or leaked, and so runs apart from the others.",
    labelNames: ["plugin", "cause"],
    registers: [registry],
    collect() {
      this.reset();
      for (const { policy, apartFor: cause } of inForce()) if (cause) this.set({ plugin: policy.name, cause }, 1);
    },
  });
}
