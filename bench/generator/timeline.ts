import type { Finding } from "./case.ts";
import { Tally, type Totals } from "./tally.ts";

/** So long must the answers stay normal, for a lull not to pass as the recovery. */
const STEADY_MS = 1000;

/** Outcomes by window of time. */
export class Timeline {
  readonly #tallies: (Tally | undefined)[] = [];

  constructor(readonly windowMs: number) {}

  /** A time before 0 is left out. */
  add(finding: Finding, atMs: number, latencyMs: number): void {
    if (atMs >= 0) (this.#tallies[Math.floor(atMs / this.windowMs)] ??= new Tally()).add(finding, latencyMs);
  }

  windows(): (Totals & { startMs: number })[] {
    return Array.from(this.#tallies, (tally = new Tally(), at) => ({ startMs: at * this.windowMs, ...tally.totals() }));
  }

  /** The start of the first whole second in which every answer is right, and each window's p99 is within the bound. */
  normalFromMs(p99Ms: number): number | undefined {
    const normal = this.windows().map((window) => window.right === window.calls && window.p99Ms <= p99Ms);
    const needed = Math.ceil(STEADY_MS / this.windowMs);
    const first = normal.findIndex((_, at) => normal.slice(at, at + needed).filter(Boolean).length === needed);
    return first === -1 ? undefined : first * this.windowMs;
  }
}
