import * as hdr from "hdr-histogram-js";

export interface Percentiles {
  readonly p50Ms: number;
  readonly p90Ms: number;
  readonly p99Ms: number;
  readonly p999Ms: number;
  readonly maxMs: number;
}

/** An HDR histogram of durations, to the microsecond and to three digits. */
export class Durations {
  // Sized for a minute from the start, as growing would pause the run.
  readonly #micros = hdr.build({ numberOfSignificantValueDigits: 3, highestTrackableValue: 60e6 });

  record(ms: number): void {
    this.#micros.recordValue(Math.max(0, Math.round(ms * 1000)));
  }

  /** NaN where nothing was recorded, which passes no comparison with a bound. */
  percentileMs(percentile: number): number {
    return this.#micros.totalCount > 0 ? this.#micros.getValueAtPercentile(percentile) / 1000 : NaN;
  }

  percentiles(): Percentiles {
    const at = (percentile: number) => this.percentileMs(percentile);
    return { p50Ms: at(50), p90Ms: at(90), p99Ms: at(99), p999Ms: at(99.9), maxMs: at(100) };
  }

  /** In HdrHistogram's compressed base64 form, which its tools read. */
  encode(): string {
    return hdr.encodeIntoCompressedBase64(this.#micros);
  }
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}
