import type { StoredObject } from "../kube/objects.ts";
import { hashText } from "./hash.ts";
import type { IndexStatus } from "./layout.ts";
import { LogWriter } from "./log-writer.ts";
import { MAX_OBJECT_BYTES } from "./memory.ts";
import type { Space } from "./space.ts";

/** Each key costs every reader memory. No object that etcd takes names so many things. */
const MAX_KEYS = 500_000;

export type IndexFunction = (object: StoredObject) => readonly string[];

/** An object's keys in one index, or why it has none. The reason quotes nothing of the object. */
export type Keys = readonly string[] | { readonly fault: string };

export function keysOf(index: IndexFunction, object: StoredObject): Keys {
  try {
    const keys: unknown = index(object);
    if (keys instanceof Promise) keys.catch(() => undefined);
    if (!Array.isArray(keys)) return { fault: "it returned no list" };
    if (keys.length > MAX_KEYS) return { fault: `it returned more than ${MAX_KEYS} keys` };
    const distinct = [...new Set<unknown>(keys)];
    return distinct.every((key) => typeof key === "string")
      ? distinct
      : { fault: "it returned a key that is no string" };
  } catch (error) {
    return { fault: `it threw ${error instanceof Error ? error.name : "a value"}` };
  }
}

/** One index of a table. It has a log of its own, so that it comes and goes without touching the objects. */
export class IndexWriter {
  readonly log: LogWriter;
  status: IndexStatus = "building";
  /** The slots of the objects that it could not key. */
  readonly leftOut = new Set<number>();

  constructor(
    space: Space,
    private readonly seed: number,
  ) {
    this.log = new LogWriter(space);
  }

  /** Also for keys that have not changed, since that tells readers that what is found under them has. */
  set(slot: number, keys: Keys): void {
    this.leftOut["fault" in keys ? "add" : "delete"](slot);
    if ("fault" in keys || keys.length === 0) return this.log.delete(slot);
    const hashes = [...new Set(keys.map((key) => hashText(this.seed, key)))];
    const isKept = keys.reduce((length, key) => length + key.length, 0) <= MAX_OBJECT_BYTES;
    const text = isKept ? JSON.stringify(keys) : "";
    this.log.put(slot, hashes, Buffer.byteLength(text) > MAX_OBJECT_BYTES ? "" : text);
  }
}
