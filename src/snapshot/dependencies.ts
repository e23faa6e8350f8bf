// Tracks which parts of the snapshot a derived value read, and when each part last changed. A part is a 32-bit hash.
// Parts share a fixed number of cells: a collision costs a needless rebuild at worst, and never a stale value.
import { LRUCache } from "lru-cache";

const CELLS = 1 << 16;
const VALUES_PER_BUILDER = 2048;

interface Derived {
  value: unknown;
  parts: number[];
  /** The clock when the value was last known to be current. */
  checkedAt: number;
}

export class Dependencies {
  /** Called before and after each outermost build of a derived value. */
  onBuilding: ((isBuilding: boolean) => void) | undefined;
  /** Each cell knows the part that changed last, so that only two strangers between two checks cost a rebuild. */
  readonly #lastPart = new Int32Array(CELLS);
  readonly #lastChangedAt = new Float64Array(CELLS);
  readonly #otherChangedAt = new Float64Array(CELLS);
  #clock = 0;
  #recording: Set<number> | undefined;

  read(part: number): void {
    this.#recording?.add(part);
  }

  changed(part: number): void {
    const cell = part & (CELLS - 1);
    if (this.#lastPart[cell] !== part) this.#otherChangedAt[cell] = this.#lastChangedAt[cell]!;
    this.#lastPart[cell] = part;
    this.#lastChangedAt[cell] = ++this.#clock;
  }

  /** Returns a cache of `build(input, key)` by builder and key. */
  createMemo<Input>(input: Input): <T>(build: (input: Input, key: string) => T, key?: string) => T {
    const caches = new WeakMap<object, LRUCache<string, Derived>>();
    return <T>(build: (input: Input, key: string) => T, key = "") => {
      let cache = caches.get(build);
      if (!cache) caches.set(build, (cache = new LRUCache({ maxSize: VALUES_PER_BUILDER, sizeCalculation: () => 1 })));
      let derived = cache.get(key);
      if (!derived || !this.#isCurrent(derived)) {
        // A copy, since a string from a review keeps that review's text alive.
        const kept = structuredClone(key);
        cache.set(kept, (derived = this.#record(() => build(input, kept))));
      }
      // A value that is built from this one depends on all that this one does.
      if (this.#recording) for (const part of derived.parts) this.#recording.add(part);
      return derived.value as T;
    };
  }

  #isCurrent(derived: Derived): boolean {
    if (derived.checkedAt === this.#clock) return true;
    for (const part of derived.parts) {
      const cell = part & (CELLS - 1);
      const changedAt = this.#lastPart[cell] === part ? this.#lastChangedAt : this.#otherChangedAt;
      if (changedAt[cell]! > derived.checkedAt) return false;
    }
    derived.checkedAt = this.#clock;
    return true;
  }

  #record(build: () => unknown): Derived {
    const outer = this.#recording;
    const parts = (this.#recording = new Set<number>());
    const checkedAt = this.#clock;
    if (!outer) this.onBuilding?.(true);
    try {
      const value = build();
      if (value instanceof Promise) throw new Error("a derived value must be built synchronously");
      return { value, parts: [...parts], checkedAt };
    } finally {
      // The outer builder may catch a failure here, and then depends on what led to it.
      if (outer) for (const part of parts) outer.add(part);
      this.#recording = outer;
      if (!outer) this.onBuilding?.(false);
    }
  }
}
