/** A standing queue serves no one sooner, and has to be worked off when the overload ends. */
const OVERLOADED_WAIT_SHARE = 0.2;

/**
 * Decides when to refuse new work. A burst is always queued. Once a request has waited too long, the queue is held to what
 * the workers have lately served in a part of that time, until it runs empty: they stay busy, and no one waits in vain.
 */
export class Shedder {
  isOverloaded = false;
  /** A sum that decays, and so comes to about the number served in the last `maxWaitMs`. */
  #served = 0;
  #lookedMs = 0;
  /** The backlog that a stall leaves is no overload, so waiting is counted from when the crew was last short. */
  #shortMs = 0;

  constructor(public maxWaitMs = Infinity) {}

  /** How many requests may wait during an overload. */
  get allowance(): number {
    return Math.max(1, this.#served * OVERLOADED_WAIT_SHARE);
  }

  served(count: number): void {
    this.#served += count;
  }

  look(nowMs: number, oldestQueuedMs: number | undefined, isCrewShort: boolean): void {
    this.#served *= Math.exp((this.#lookedMs - nowMs) / this.maxWaitMs);
    this.#lookedMs = nowMs;
    if (isCrewShort) this.#shortMs = nowMs;
    if (oldestQueuedMs === undefined) this.isOverloaded = false;
    else this.isOverloaded ||= nowMs - Math.max(oldestQueuedMs, this.#shortMs) > this.maxWaitMs;
  }
}
