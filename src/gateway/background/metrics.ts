import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import { RUN_RESULTS, runsController } from "../../background/reconciler.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import { FAULTS, type Fault, type Progress } from "./protocol.ts";

/** Kept on the front, so that they outlast threads and plans. */
export class BackgroundMetrics {
  readonly #depth: Gauge<"plugin">;
  readonly #runs: Counter<"plugin" | "result">;
  readonly #seconds: Histogram<"plugin">;
  readonly #retries: Counter<"plugin">;
  readonly #replacements: Counter<"plugin" | "cause">;
  readonly #troubled: Gauge<"plugin">;
  #plugins = new Set<string>();

  constructor(registry: Registry) {
    const byPlugin = <Label extends string = never>(name: string, help: string, ...more: Label[]) => ({
      name,
      help,
      labelNames: ["plugin" as const, ...more],
      registers: [registry],
    });
    this.#depth = new Gauge(byPlugin("sluice_controller_queue_depth", "Keys that are due and wait for their turn."));
    this.#runs = new Counter(byPlugin("sluice_controller_reconciles_total", "Runs of reconcile that ended.", "result"));
    this.#seconds = new Histogram({
      ...byPlugin("sluice_controller_reconcile_duration_seconds", "Time in a run of reconcile."),
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300],
    });
    this.#retries = new Counter(
      byPlugin("sluice_controller_retries_total", "Runs of a key whose last run had failed."),
    );
    this.#troubled = new Gauge(
      byPlugin("sluice_background_trouble", "1 while reports or generating cannot be done in full."),
    );
    this.#replacements = new Counter(
      byPlugin("sluice_background_replacements_total", "Background threads that were ended for a fault.", "cause"),
    );
  }

  /** A plugin's series last as long as its name is in the plan. */
  follow(policies: readonly PlannedPolicy[], inJobs: readonly string[]): void {
    const plugins = new Set([...policies.map(({ name }) => name), ...inJobs]);
    for (const plugin of this.#plugins) if (!plugins.has(plugin)) this.#forget(plugin);
    this.#plugins = plugins;
    for (const policy of policies) this.#declare(policy);
    for (const plugin of inJobs) {
      this.#declareQueue(plugin);
      this.#troubled.inc({ plugin }, 0);
    }
  }

  count({ plugin, runs }: Progress): void {
    // A thread hands in its last counts after its plugin has left.
    if (!this.#plugins.has(plugin)) return;
    for (const { result, seconds, isRetry } of runs) {
      this.#runs.inc({ plugin, result });
      this.#seconds.observe({ plugin }, seconds);
      if (isRetry) this.#retries.inc({ plugin });
    }
  }

  queued(plugin: string, depth: number): void {
    this.#depth.set({ plugin }, depth);
  }

  stands(plugin: string, depth: number, isTroubled: boolean): void {
    if (!this.#plugins.has(plugin)) return;
    this.queued(plugin, depth);
    this.#troubled.set({ plugin }, Number(isTroubled));
  }

  replaced(plugin: string, cause: Fault): void {
    this.#replacements.inc({ plugin, cause });
  }

  /** A rate cannot see the first rise of a series that did not exist at zero. */
  #declare(policy: PlannedPolicy): void {
    const { name: plugin, narrows } = policy;
    if (narrows || runsController(policy)) for (const cause of FAULTS) this.#replacements.inc({ plugin, cause }, 0);
    if (runsController(policy)) this.#declareQueue(plugin);
  }

  #declareQueue(plugin: string): void {
    for (const result of RUN_RESULTS) this.#runs.inc({ plugin, result }, 0);
    this.#retries.inc({ plugin }, 0);
    this.#depth.inc({ plugin }, 0);
  }

  #forget(plugin: string): void {
    for (const metric of [this.#depth, this.#seconds, this.#retries, this.#troubled]) metric.remove({ plugin });
    for (const result of RUN_RESULTS) this.#runs.remove({ plugin, result });
    for (const cause of FAULTS) this.#replacements.remove({ plugin, cause });
  }
}
