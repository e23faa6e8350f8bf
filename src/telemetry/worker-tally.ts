import { whenEnded, wrapHooks, type Decorator } from "../sdk/decorator.ts";
import { isRefusal } from "../sdk/refusal.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import type { ReviewContext } from "../admission/review-context.ts";
import { nowMs } from "../base/clock.ts";
import { add, histogramCells, observe, SECONDS_BUCKETS } from "./tally.ts";

export const PLUGIN_RESULTS = ["allowed", "denied", "error", "warned", "audited", "exempted"] as const;

export const TIME_CELLS = histogramCells(SECONDS_BUCKETS);
export const HOOK_CELLS = TIME_CELLS + PLUGIN_RESULTS.length;

/** A worker's run starts with the time in the queue; then each hook has its time and its results. */
export const hookStart = (plugin: number, phase: Phase) =>
  TIME_CELLS + (plugin * PHASES.length + PHASES.indexOf(phase)) * HOOK_CELLS;

const workerCells = (plugins: number) => hookStart(plugins, "mutate");

export function createTallyMemory(plugins: number, workerIds: number): SharedArrayBuffer {
  return new SharedArrayBuffer(workerCells(plugins) * workerIds * Float64Array.BYTES_PER_ELEMENT);
}

/** The cells of all workers, added up. */
export function sumTallies(memory: SharedArrayBuffer, plugins: number): Float64Array {
  const sums = new Float64Array(workerCells(plugins));
  new Float64Array(memory).forEach((value, at) => add(sums, at % sums.length, value));
  return sums;
}

/** One worker's counts. */
export class WorkerTally {
  readonly #cells: Float64Array;
  readonly #pluginNames: readonly string[];

  constructor(memory: SharedArrayBuffer, pluginNames: readonly string[], worker: number) {
    const size = workerCells(pluginNames.length);
    this.#cells = new Float64Array(memory).subarray(worker * size, (worker + 1) * size);
    this.#pluginNames = pluginNames;
  }

  waited(ms: number): void {
    observe(this.#cells, 0, SECONDS_BUCKETS, ms / 1000);
  }

  /** Times each call of a hook, and counts how it ended. */
  readonly measured: Decorator = (plugin, name) =>
    wrapHooks(plugin, (hook, phase) => {
      const cells = this.#cells;
      const start = hookStart(this.#pluginNames.indexOf(name), phase);
      return (request, context) => {
        const startedMs = nowMs();
        return whenEnded(
          () => hook(request, context),
          (thrown) => {
            const { denials, overruled } = context as ReviewContext;
            const failed = thrown && !isRefusal(thrown.error);
            const result = failed ? "error" : thrown || denials ? "denied" : (overruled ?? "allowed");
            observe(cells, start, SECONDS_BUCKETS, (nowMs() - startedMs) / 1000);
            add(cells, start + TIME_CELLS + PLUGIN_RESULTS.indexOf(result));
            if (thrown) throw thrown.error;
          },
        );
      };
    });
}
