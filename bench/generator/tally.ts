import { Durations, type Percentiles } from "../statistics.ts";
import { type Finding, type Outcome, OUTCOMES } from "./case.ts";

const MAX_CAUSES = 5;

export interface Totals extends Percentiles, Readonly<Record<Outcome, number>> {
  readonly calls: number;
  /** The first few distinct reasons why an answer was not right. */
  readonly causes: readonly string[];
}

/** Counts outcomes. Only right answers have their latency kept, or a quick refusal would flatter the server. */
export class Tally {
  readonly counts: Record<Outcome, number> = { right: 0, wrong: 0, shed: 0, failed: 0, unsent: 0 };
  readonly latency = new Durations();
  readonly #causes = new Set<string>();

  add({ outcome, cause }: Finding, latencyMs: number): void {
    this.counts[outcome]++;
    if (outcome === "right") this.latency.record(latencyMs);
    else if (cause && this.#causes.size < MAX_CAUSES) this.#causes.add(cause);
  }

  totals(): Totals {
    const calls = OUTCOMES.reduce((sum, outcome) => sum + this.counts[outcome], 0);
    return { calls, ...this.counts, ...this.latency.percentiles(), causes: [...this.#causes] };
  }
}

/** For figures that mean nothing unless every verdict was right. */
export function requireAllRight(what: string, { calls, right, causes }: Totals): void {
  if (right < calls || calls === 0)
    throw new Error(`${what}: ${calls - right} of ${calls} answers were not right: ${causes.join("; ")}`);
}
