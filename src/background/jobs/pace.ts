import { setImmediate as nextTurn } from "node:timers/promises";
import { nowMs } from "../../base/clock.ts";
import { pause } from "../../base/retry.ts";

/** Time that went unused may be spent at once, up to this much. */
const BURST_MS = 100;
/** Evaluating takes at most a quarter of a core. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 2000;

/** Hands out time in the order in which it is asked for. */
export class Pace {
  #freeAtMs = 0;

  constructor(private readonly signal: AbortSignal) {}

  /** Waits for all that was booked before. Throws once the signal has aborted. */
  async turn(costMs: number): Promise<void> {
    const waitMs = this.#book(costMs);
    if (waitMs > 0) await pause(waitMs);
    this.signal.throwIfAborted();
  }

  /** For work whose cost is known only afterwards. */
  async metered<T>(work: () => Promise<T>): Promise<T> {
    await this.turn(0);
    const startedMs = nowMs();
    const done = work();
    // Only what runs before its first real wait counts, as waiting costs nothing.
    const charge = () => this.#book(Math.min((nowMs() - startedMs) * REST_FACTOR, LONGEST_REST_MS));
    await Promise.race([done, nextTurn()]).finally(charge);
    return done;
  }

  #book(costMs: number): number {
    const startMs = Math.max(this.#freeAtMs, nowMs() - BURST_MS);
    this.#freeAtMs = startMs + costMs;
    return startMs - nowMs();
  }
}
