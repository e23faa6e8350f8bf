// What plugins have looked up outside the cluster. One store serves a process, and each thread keeps copies.
import { LRUCache } from "lru-cache";
import { nowMs } from "../base/clock.ts";
import { deepFreeze, parseJson, stringifyJson } from "../kube/json.ts";
import type { ClusterContext } from "../sdk/context.ts";

const MAX_CHARACTERS = 8 * 2 ** 20;
const MAX_ENTRY_CHARACTERS = 256 * 1024;
const ENTRY_OVERHEAD = 128;
/** After this a thread that was loading is taken for dead, and another may try. */
const TURN_MS = 5000;

export interface Found {
  /** A list of the one value, so that `undefined` has a form too. */
  readonly json: string;
  readonly untilMs: number;
}

export interface LookupCalls {
  /** Waits while another thread loads it. After `undefined` the caller is to load it, and to `remember` in any case. */
  readonly recall: (key: string) => Promise<Found | undefined>;
  readonly remember: (key: string, found: Found | undefined) => Promise<void>;
}

const boundedCache = <T extends Found>() =>
  new LRUCache<string, T>({
    maxSize: MAX_CHARACTERS,
    maxEntrySize: MAX_ENTRY_CHARACTERS,
    sizeCalculation: ({ json }, key) => json.length + key.length + ENTRY_OVERHEAD,
  });

const ifCurrent = <T extends Found>(found: T | undefined) => (found && found.untilMs > nowMs() ? found : undefined);

export function createLookupStore(): LookupCalls {
  const store = boundedCache();
  const turns = new Map<string, { ended: Promise<Found | undefined>; end: (found?: Found) => void }>();
  return {
    async recall(key) {
      const found = ifCurrent(store.get(key));
      // After a failure all who waited try at once: one by one, the last would wait for all the others.
      if (found || turns.has(key)) return found ?? turns.get(key)?.ended;
      let resolve: (found?: Found) => void;
      const ended = new Promise<Found | undefined>((given) => (resolve = given));
      const end = (loaded?: Found) => (clearTimeout(timer), turns.delete(key), resolve(loaded));
      const timer = setTimeout(end, TURN_MS).unref();
      turns.set(key, { ended, end });
      return undefined;
    },
    async remember(key, found) {
      if (found) store.set(key, found);
      turns.get(key)?.end(found);
    },
  };
}

let copies: LRUCache<string, Found & { value: unknown }> | undefined;

/** `owner` changes with the plugin's code and config. */
export function createCached(owner: string, calls: LookupCalls): ClusterContext["cached"] {
  async function loadFor(key: string, seconds: number, load: () => unknown): Promise<Found> {
    let found: Found | undefined;
    try {
      const value = await load();
      return (found = { json: stringifyJson(value === undefined ? [] : [value]), untilMs: nowMs() + seconds * 1000 });
    } finally {
      await calls.remember(key, found);
    }
  }

  return async <T>(name: string, seconds: number, load: () => T | Promise<T>) => {
    if (typeof name !== "string" || !(seconds > 0))
      throw new TypeError("cached takes a key, seconds above 0 and a function");
    const key = `${owner}/${name}`;
    const copy = ifCurrent((copies ??= boundedCache()).get(key));
    if (copy) return copy.value as T;
    const found = (await calls.recall(key)) ?? (await loadFor(key, seconds, load));
    const [value] = deepFreeze(parseJson(found.json) as [T]);
    // A copy of the key, since a string from a review keeps that review's text alive.
    copies.set(structuredClone(key), { ...found, value });
    return value;
  };
}
