import type { Registry } from "prom-client";
import type { Phase } from "../sdk/request.ts";
import { registerTallied } from "./tallied-metric.ts";
import { add, SECONDS_BUCKETS } from "./tally.ts";
import { HOOK_CELLS, hookStart, PLUGIN_RESULTS, sumTallies, TIME_CELLS } from "./worker-tally.ts";

/** The shared memory that one pool's workers count into. */
export interface TallySource {
  readonly memory: SharedArrayBuffer;
  readonly plugins: readonly { readonly name: string; readonly phases: readonly Phase[] }[];
}

interface Totals {
  readonly queue: Float64Array;
  readonly hooks: Map<string, { labels: { plugin: string; phase: Phase }; cells: Float64Array }>;
}

function addSource(totals: Totals, { memory, plugins }: TallySource): void {
  const sums = sumTallies(memory, plugins.length);
  const addRun = (cells: Float64Array, start: number) => cells.forEach((_, at) => add(cells, at, sums[start + at]));
  addRun(totals.queue, 0);
  plugins.forEach(({ name: plugin, phases }, at) => {
    for (const phase of phases) {
      const key = `${phase} ${plugin}`;
      const series = totals.hooks.get(key) ?? { labels: { plugin, phase }, cells: new Float64Array(HOOK_CELLS) };
      totals.hooks.set(key, series);
      addRun(series.cells, hookStart(at, phase));
    }
  });
}

/** What the workers count, summed at scrape time over every pool that this process has had. */
export class PluginMetrics {
  readonly #sources = new Set<TallySource>();
  readonly #ended: Totals = { queue: new Float64Array(TIME_CELLS), hooks: new Map() };

  constructor(registry: Registry) {
    const buckets = SECONDS_BUCKETS;
    const hooks = () => [...this.#totals().hooks.values()];
    registerTallied(
      registry,
      { name: "sluice_queue_wait_seconds", help: "Time until a worker took a review.", buckets },
      () => [{ labels: {}, cells: this.#totals().queue }],
    );
    registerTallied(
      registry,
      { name: "sluice_plugin_duration_seconds", help: "Time in a plugin's hook.", buckets },
      hooks,
    );
    registerTallied(registry, { name: "sluice_plugin_calls_total", help: "Calls of a plugin's hook that ended." }, () =>
      hooks().flatMap(({ labels, cells }) =>
        PLUGIN_RESULTS.map((result, at) => ({ labels: { ...labels, result }, cells: cells.subarray(TIME_CELLS + at) })),
      ),
    );
  }

  /** Returns the function to call once the pool has ended, which keeps its counts. */
  attach(source: TallySource): () => void {
    this.#sources.add(source);
    return () => {
      if (this.#sources.delete(source)) addSource(this.#ended, source);
    };
  }

  #totals(): Totals {
    const totals = structuredClone(this.#ended);
    for (const source of this.#sources) addSource(totals, source);
    return totals;
  }
}
