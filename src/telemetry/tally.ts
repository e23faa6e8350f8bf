// Histograms and counters as runs of plain doubles. Each run has one writing thread, so counting needs no atomics, and
// a run in shared memory outlives the worker that wrote it.

export const SECONDS_BUCKETS = [
  0.000_025, 0.000_1, 0.000_25, 0.000_5, 0.001, 0.002_5, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30,
];

export const BATCH_BUCKETS = [1, 2, 4, 8, 16, 32, 64, 128, 256];

/** A count for each bucket, one for values past the last, and the sum. */
export const histogramCells = (buckets: readonly number[]) => buckets.length + 2;

export function add(cells: Float64Array, at: number, amount = 1): void {
  cells[at] = (cells[at] as number) + amount;
}

export function observe(cells: Float64Array, start: number, buckets: readonly number[], value: number): void {
  let bucket = 0;
  while (bucket < buckets.length && value > (buckets[bucket] as number)) bucket++;
  add(cells, start + bucket);
  add(cells, start + buckets.length + 1, value);
}
