import { LRUCache } from "lru-cache";
import { deepFreeze, parseJson } from "../kube/json.ts";
import type { StoredObject } from "../kube/objects.ts";
import { DeltaDecoder, type Delta } from "./delta.ts";

/** Counted as JSON; the parsed objects take two to three times as much. */
const CACHED_BYTES = 4 << 20;

/** Parses objects out of the log on demand, and keeps the recent ones. */
export class ObjectCache {
  readonly #decoder: DeltaDecoder;
  readonly #parsed = new LRUCache<number, StoredObject>({ maxSize: CACHED_BYTES });

  constructor(buffer: SharedArrayBuffer) {
    this.#decoder = new DeltaDecoder(buffer);
  }

  deltaAt(offset: number): Delta {
    return this.#decoder.at(offset);
  }

  at(offset: number): StoredObject {
    const cached = this.#parsed.get(offset);
    if (cached) return cached;
    const json = this.#decoder.at(offset).object as Buffer;
    const object = deepFreeze(parseJson(json.toString()) as StoredObject);
    this.#parsed.set(offset, object, { size: json.length });
    return object;
  }

  /** The offset will be reused. An object that only moved stays cached, under its new one. */
  forget(offset: number, movedTo?: number): void {
    const entry = movedTo === undefined ? undefined : this.#parsed.info(offset);
    this.#parsed.delete(offset);
    if (entry && movedTo !== undefined) this.#parsed.set(movedTo, entry.value, { size: entry.size });
  }
}
