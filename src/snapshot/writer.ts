import { stringifyJson } from "../kube/json.ts";
import { qualifiedName, type StoredObject } from "../kube/objects.ts";
import { Change, DeltaDecoder, encodeDelta, type IndexEntry } from "./delta.ts";
import type { TableLayout } from "./layout.ts";
import { publishStatus, type SnapshotMemory, type TableStatus } from "./memory.ts";
import { Segments } from "./segments.ts";
import { createTrimmer } from "./trim.ts";

/** Compaction starts when the log is this many times the size of its live objects. */
const GARBAGE_FACTOR = 1.5;
/** It then scans this many bytes for each that is written, so that it keeps ahead and never pauses the readers. */
const SCAN_FACTOR = 4;

export interface Held {
  offset: number;
  length: number;
  resourceVersion: string | undefined;
  uid: string | undefined;
}

/** An object ready for the log. Without a delta, what the table keeps of it has not changed. */
interface Prepared extends Pick<Held, "resourceVersion" | "uid"> {
  key: string;
  delta: Uint8Array | undefined;
}

export const keyOf = ({ metadata }: StoredObject) => qualifiedName(metadata.name, metadata.namespace).toWellFormed();

function indexEntries({ indexes }: TableLayout, object: StoredObject): IndexEntry[] {
  return indexes.flatMap((keysOf, index): IndexEntry[] => {
    try {
      return [...new Set(keysOf(object).map((key) => key.toWellFormed()))].map((key) => ({ index, key }));
    } catch {
      return [{ index, failed: true }];
    }
  });
}

/** Turns objects into deltas. Each public method publishes all of its changes at once. */
export class SnapshotWriter {
  readonly #words: Int32Array;
  readonly #segments: Segments;
  readonly #decoder: DeltaDecoder;
  readonly #tables: Map<TableLayout, { held: Map<string, Held>; trim: (object: StoredObject) => StoredObject }>;
  readonly #layouts: readonly TableLayout[];
  #liveBytes = 0;
  #scanCredit = 0;
  #scanned: number | undefined;

  constructor(memory: SnapshotMemory, layouts: readonly TableLayout[]) {
    this.#words = new Int32Array(memory.buffer);
    this.#segments = new Segments(memory);
    this.#decoder = new DeltaDecoder(memory.buffer);
    this.#layouts = layouts;
    this.#tables = new Map(layouts.map((layout) => [layout, { held: new Map(), trim: createTrimmer(layout) }]));
  }

  get bytes(): { live: number; resident: number } {
    return { live: this.#liveBytes, resident: this.#segments.residentBytes };
  }

  held(table: TableLayout): ReadonlyMap<string, Readonly<Held>> {
    return this.#state(table).held;
  }

  setStatus(table: TableLayout, status: TableStatus): void {
    publishStatus(this.#words, table.id, status);
  }

  put(table: TableLayout, object: StoredObject): void {
    this.#store(table, this.#prepare(table, object));
    this.#publish();
  }

  delete(table: TableLayout, object: StoredObject): void {
    this.#remove(table, keyOf(object));
    this.#publish();
  }

  /** Stages a list. Readers see nothing of it until `commit`, and then only what differs. */
  replace(table: TableLayout): { add(page: readonly StoredObject[]): void; commit(): void } {
    const staged = new Map<string, Prepared>();
    return {
      add: (page) => {
        for (const object of page) staged.set(keyOf(object), this.#prepare(table, object));
      },
      commit: () => {
        for (const key of this.#state(table).held.keys()) if (!staged.has(key)) this.#remove(table, key);
        for (const prepared of staged.values()) this.#store(table, prepared);
        staged.clear();
        this.#publish();
      },
    };
  }

  #state(table: TableLayout | undefined) {
    const state = table && this.#tables.get(table);
    if (!state) throw new Error("the table is not of this snapshot");
    return state;
  }

  #prepare(table: TableLayout, object: StoredObject): Prepared {
    const { held, trim } = this.#state(table);
    const { name, namespace, resourceVersion, uid } = object.metadata;
    const key = keyOf(object);
    const trimmed = trim(object);
    const json = Buffer.from(stringifyJson(trimmed));
    const previous = held.get(key);
    const unchanged = previous && json.equals(this.#decoder.at(previous.offset).object);
    const delta = unchanged
      ? undefined
      : encodeDelta({
          table: table.id,
          namespace: namespace?.toWellFormed(),
          name: name.toWellFormed(),
          indexEntries: indexEntries(table, trimmed),
          object: json,
        });
    return { key, delta, resourceVersion, uid };
  }

  #store(table: TableLayout, { key, delta, resourceVersion, uid }: Prepared): void {
    const { held } = this.#state(table);
    const previous = held.get(key);
    if (delta) {
      held.set(key, { offset: this.#append(delta), length: delta.length, resourceVersion, uid });
      this.#liveBytes += delta.length - (previous?.length ?? 0);
    } else if (previous) {
      previous.resourceVersion = resourceVersion;
    }
  }

  #remove(table: TableLayout, key: string): void {
    const { held } = this.#state(table);
    const previous = held.get(key);
    if (!previous) return;
    const { namespace, name } = this.#decoder.at(previous.offset);
    this.#append(encodeDelta({ change: Change.DELETE, table: table.id, namespace, name }));
    held.delete(key);
    this.#liveBytes -= previous.length;
  }

  #append(delta: Uint8Array): number {
    this.#scanCredit += delta.length * SCAN_FACTOR;
    return this.#segments.append(delta);
  }

  #publish(): void {
    while (this.#scanCredit > 0 && this.#segments.sealedBytes > this.#liveBytes * GARBAGE_FACTOR) this.#compactOne();
    this.#scanCredit = Math.min(this.#scanCredit, 0);
    this.#segments.publish();
  }

  /** Looks at the next delta of the oldest segment, and appends it again if it is still its object's latest. */
  #compactOne(): void {
    const { start, end } = this.#segments.oldest;
    const offset = this.#scanned ?? start;
    if (offset === end) {
      this.#segments.publish();
      this.#segments.retireOldest();
      this.#scanned = undefined;
      return;
    }
    const delta = this.#decoder.at(offset);
    const next = this.#decoder.end;
    const held = this.#state(this.#layouts[delta.table]).held.get(qualifiedName(delta.name, delta.namespace));
    if (held?.offset === offset) {
      delta.change = Change.MOVE;
      held.offset = this.#segments.append(encodeDelta(delta));
    }
    this.#scanned = next;
    this.#scanCredit -= next - offset;
  }
}
