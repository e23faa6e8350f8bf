// An expression cannot wait. One that lacks an answer is given up, and runs again once the answer is there.
import { Pending } from "../../cel/index.ts";

/** It stays synchronous unless `work` throws a `Pending`. `work` must do nothing that it cannot do twice. */
export function settle<T>(work: () => T): T | Promise<T> {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof Pending) return thrown.ready.then(() => settle(work));
    throw thrown;
  }
}

/** What one review has had to wait for. */
export class Answers {
  #known: Map<string, unknown> | undefined;

  /** Throws a `Pending` the first time, which rejects if `ask` does. */
  get<T>(key: string, ask: () => Promise<T>): T {
    const known = (this.#known ??= new Map<string, unknown>());
    if (known.has(key)) return known.get(key) as T;
    throw new Pending(ask().then((answer) => known.set(key, answer)));
  }
}
