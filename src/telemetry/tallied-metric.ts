import type { Metric, Registry } from "prom-client";

type Labels = Readonly<Record<string, string>>;

export interface Series {
  readonly labels: Labels;
  /** One cell for a counter; for a histogram, as `observe` lays them out. */
  readonly cells: Float64Array;
}

function histogramValues(name: string, buckets: readonly number[], { labels, cells }: Series) {
  let count = 0;
  const cumulative = [...buckets.map(String), "+Inf"].map((le, at) => {
    count += cells[at] ?? 0;
    return { metricName: `${name}_bucket`, labels: { ...labels, le }, value: count };
  });
  return [
    ...cumulative,
    { metricName: `${name}_sum`, labels, value: cells[buckets.length + 1] ?? 0 },
    { metricName: `${name}_count`, labels, value: count },
  ];
}

/** prom-client's own histogram cannot be set from counts that were kept elsewhere, so this gives the registry their values. */
export function registerTallied(
  registry: Registry,
  { name, help, buckets }: { name: string; help: string; buckets?: readonly number[] },
  collect: () => Series[],
): void {
  const type = buckets ? "histogram" : "counter";
  const valuesOf = (series: Series) =>
    buckets ? histogramValues(name, buckets, series) : [{ labels: series.labels, value: series.cells[0] ?? 0 }];
  const get = () => ({ name, help, type, aggregator: "sum", values: collect().flatMap(valuesOf) });
  registry.registerMetric({ name, help, type, get } as unknown as Metric);
}
