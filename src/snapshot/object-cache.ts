import { LRUCache } from "lru-cache";
import { deepFreeze } from "../kube/json.ts";
import type { StoredObject } from "../kube/objects.ts";
import type { Records } from "./delta.ts";

/** Counted as they are in the log; the parsed objects take two to three times as much. */
const CACHED_BYTES = 4 << 20;

/** Parses objects out of the log on demand, and keeps the recent ones. */
export class ObjectCache {
  readonly #parsed = new LRUCache<number, StoredObject>({ maxSize: CACHED_BYTES });

  constructor(private readonly records: Records) {}

  /** `undefined` for an object that was too large to keep. */
  at(offset: number): StoredObject | undefined {
    const cached = this.#parsed.get(offset);
    if (cached) return cached;
    const object = deepFreeze(this.records.objectAt(offset));
    if (object) this.#parsed.set(offset, object, { size: this.records.end - this.records.body });
    return object;
  }

  /** The offset will be reused. An object that only moved stays cached, under its new one. */
  forget(offset: number, movedTo?: number): void {
    const entry = movedTo === undefined ? undefined : this.#parsed.info(offset);
    this.#parsed.delete(offset);
    if (entry && movedTo !== undefined) this.#parsed.set(movedTo, entry.value, { size: entry.size });
  }

  clear(): void {
    this.#parsed.clear();
  }
}
