// How runs at a fixed rate are shown.
import type { RunResult } from "../generator/fixed-rate.ts";
import type { Search } from "../generator/search.ts";
import type { Percentiles } from "../statistics.ts";
import type { Chart, Series } from "./chart.ts";
import { type Columns, figure } from "./table.ts";

export const PERCENTILE_COLUMNS: Columns<Percentiles> = {
  "p50 ms": ({ p50Ms }) => p50Ms,
  "p90 ms": ({ p90Ms }) => p90Ms,
  "p99 ms": ({ p99Ms }) => p99Ms,
  "p99.9 ms": ({ p999Ms }) => p999Ms,
  "max ms": ({ maxMs }) => maxMs,
};

export const RUN_COLUMNS: Columns<RunResult> = {
  "rate/s": ({ rate }) => Math.round(rate),
  "right/s": ({ rightPerSecond }) => rightPerSecond,
  ...PERCENTILE_COLUMNS,
  wrong: ({ wrong }) => wrong,
  shed: ({ shed }) => shed,
  failed: ({ failed }) => failed,
  unsent: ({ unsent }) => unsent,
  generator: ({ generator: { cpuShare, lagP99Ms, wasLimit } }) =>
    `${Math.round(cpuShare * 100)}% CPU, ${figure(lagP99Ms)} ms late${wasLimit ? ": THE LIMIT" : ""}`,
};

export type NamedRun = RunResult & { readonly name: string };

export const NAMED_RUN_COLUMNS: Columns<NamedRun> = { server: ({ name }) => name, ...RUN_COLUMNS };

export function describeSearch({ highest, ceiling }: Search, p99Ms: number): string {
  if (!highest) return `No rate that was tried held a p99 of ${p99Ms} ms with every answer right.`;
  const found = `The highest rate that held a p99 of ${p99Ms} ms is ${figure(Math.round(highest.rate))}/s.`;
  if (!ceiling) return `${found} No higher one was tried.`;
  return ceiling.generator.wasLimit ? `${found} The generator was the limit: the server may sustain more.` : found;
}

export const latencySeries = (name: string, steps: readonly RunResult[], key: keyof Percentiles): Series => ({
  name,
  points: steps.map((step) => ({
    x: step.rate,
    y: step[key],
    hollow: step.generator.wasLimit || step.right < step.calls,
  })),
});

export const latencyChart = (title: string, series: readonly Series[]): Chart => ({
  title,
  x: { label: "reviews offered per second" },
  y: { label: "latency, ms", log: true },
  series,
  hollowMeans: "the generator was the limit, or not every answer was right",
});
