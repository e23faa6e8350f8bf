import { Refusal } from "../../../sdk/index.ts";

/** Runs one piece of work at a time, in order, with a bounded queue. */
export class Turns {
  readonly #waiting = new Set<() => void>();
  readonly #maxWaiting: number;
  readonly #whenFull: string;
  #isBusy = false;

  constructor(maxWaiting: number, whenFull: string) {
    this.#maxWaiting = maxWaiting;
    this.#whenFull = whenFull;
  }

  /** Work whose signal aborts before its turn gives up its place, and never runs. */
  async take<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.#isBusy) await this.#wait(signal);
    this.#isBusy = true;
    try {
      return await work();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#isBusy = false;
    }
  }

  #wait(signal: AbortSignal): Promise<void> {
    if (this.#waiting.size >= this.#maxWaiting) throw new Refusal(this.#whenFull, 429);
    return new Promise((resolve, reject) => {
      const leave = () => {
        this.#waiting.delete(leave);
        signal.removeEventListener("abort", leave);
        if (signal.aborted) reject(signal.reason as Error);
        else resolve();
      };
      this.#waiting.add(leave);
      signal.addEventListener("abort", leave);
    });
  }
}
