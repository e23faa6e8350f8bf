// Tracks which parts of the snapshot a derived value read, and when each part last changed.
// Keys are hashed into a fixed number of stamps: a collision costs a needless rebuild, and never a stale value.
import { LRUCache } from "lru-cache";

const STAMPS_PER_TABLE = 16_384;
const VALUES_PER_BUILDER = 2048;

function stampOf(table: number, scope: string, key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < scope.length; at++) hash = Math.imul(hash ^ scope.charCodeAt(at), 0x01000193);
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return table * STAMPS_PER_TABLE + 1 + ((hash >>> 0) % (STAMPS_PER_TABLE - 1));
}

interface Derived {
  value: unknown;
  stamps: number[];
  /** The clock when the value was last known to be current. */
  checkedAt: number;
}

export class Dependencies {
  /** A table's first stamp stands for all of it. */
  readonly #changedAt: Float64Array;
  #clock = 0;
  #recording: Set<number> | undefined;

  constructor(tables: number) {
    this.#changedAt = new Float64Array(tables * STAMPS_PER_TABLE);
  }

  read(table: number, scope: string, key: string): void {
    this.#recording?.add(stampOf(table, scope, key));
  }

  readAll(table: number): void {
    this.#recording?.add(table * STAMPS_PER_TABLE);
  }

  changed(table: number, scope: string, key: string): void {
    this.#changedAt[stampOf(table, scope, key)] = this.#changedAt[table * STAMPS_PER_TABLE] = ++this.#clock;
  }

  changedAll(table: number): void {
    this.#changedAt.fill(++this.#clock, table * STAMPS_PER_TABLE, (table + 1) * STAMPS_PER_TABLE);
  }

  /** Moves whenever anything in the table changes. */
  versionOf(table: number): number {
    return this.#changedAt[table * STAMPS_PER_TABLE] ?? 0;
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
      if (this.#recording) for (const stamp of derived.stamps) this.#recording.add(stamp);
      return derived.value as T;
    };
  }

  #isCurrent(derived: Derived): boolean {
    if (derived.checkedAt === this.#clock) return true;
    if (derived.stamps.some((stamp) => (this.#changedAt[stamp] ?? 0) > derived.checkedAt)) return false;
    derived.checkedAt = this.#clock;
    return true;
  }

  #record(build: () => unknown): Derived {
    const outer = this.#recording;
    const stamps = (this.#recording = new Set<number>());
    try {
      const value = build();
      if (value instanceof Promise) throw new Error("a derived value must be built synchronously");
      return { value, stamps: [...stamps], checkedAt: this.#clock };
    } finally {
      // The outer builder may catch a failure here, and then depends on what led to it.
      for (const stamp of stamps) outer?.add(stamp);
      this.#recording = outer;
    }
  }
}
