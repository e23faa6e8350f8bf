// Writes one kind's objects, with their keys, to its table.
import type { Logger } from "../../base/log.ts";
import { stringifyJson } from "../../kube/json.ts";
import { qualifiedName, type StoredObject } from "../../kube/objects.ts";
import type { Keys } from "../../snapshot/index-writer.ts";
import { commonFields, coversFields, type Fields, type KindNeed } from "../../snapshot/needs.ts";
import { reaching } from "../../snapshot/postings.ts";
import { NO_SLOT, type TableWriter } from "../../snapshot/table-writer.ts";
import { createTrimmer } from "../../snapshot/trim.ts";
import type { SnapshotWriter } from "../../snapshot/writer.ts";
import { HeldIndex, type FunctionOf, type Trimmed } from "./held-index.ts";
import { createNotice, type Notice } from "./notices.ts";

export interface ObjectChange {
  readonly object: StoredObject;
  readonly isGone?: boolean;
}

export interface StoreOptions {
  readonly writer: SnapshotWriter;
  /** It names the kind. */
  readonly log: Logger;
  /** Publishes the layout. */
  readonly onLayout: () => void;
  /** Keeps the snapshot within its limit, which may close this store. */
  readonly onGrowth: () => void;
}

export class Store {
  readonly table: TableWriter;
  readonly indexes = new Map<string, HeldIndex>();
  /** What every object that readers can see has. */
  fields: Fields;
  /** What it took after its last list. Until the first, no read is answered, and so each page is committed. */
  listedBytes: number | undefined;
  /** A later list is under way, of which readers must see nothing before its end. */
  isRelisting = false;
  isClosed = false;
  #need: KindNeed;
  #trim: (object: StoredObject) => StoredObject;
  /** For each slot, the number of the last list that had its object. */
  #listedIn: Int32Array = new Int32Array(8);
  #lists = 0;
  readonly #notice: Notice;

  constructor(
    need: KindNeed,
    readonly options: StoreOptions,
  ) {
    this.table = options.writer.createTable();
    this.#need = need;
    this.fields = need.fields;
    this.#trim = createTrimmer(need, need.fields);
    this.#notice = createNotice(options.log);
  }

  get bytes(): number {
    return this.table.logs.reduce((sum, { heldBytes }) => sum + heldBytes, 0);
  }

  /** Every object has the fields that are needed now. */
  get isWideEnough(): boolean {
    return coversFields(this.fields, this.#need.fields);
  }

  hold(need: KindNeed, functionOf: FunctionOf): void {
    const { log, onLayout } = this.options;
    for (const id of need.indexes) {
      if (!this.indexes.has(id))
        this.indexes.set(id, new HeldIndex(id, functionOf(need, id), this.table, log, onLayout));
    }
    for (const [id, index] of this.indexes) if (!need.indexes.includes(id) && this.indexes.delete(id)) index.drop();
    this.#need = need;
    this.fields = commonFields(this.fields, need.fields);
    this.#trim = createTrimmer(need, need.fields);
    onLayout();
  }

  trimmed(whole: StoredObject): Trimmed {
    const object = this.#trim(whole);
    return { object, json: stringifyJson(object) };
  }

  beginList(): void {
    this.#lists++;
    this.isRelisting = this.listedBytes !== undefined;
  }

  /** The caller publishes the layout. */
  endList(): void {
    const { table } = this;
    for (let slot = 0; slot < table.slots; slot++) if (this.#listedIn[slot] !== this.#lists) table.delete(slot);
    table.commit();
    [this.isRelisting, this.fields, this.listedBytes] = [false, this.#need.fields, this.bytes];
  }

  /** Returns a promise only if an index function is on another thread. An object never shows without its keys. */
  apply(changes: readonly ObjectChange[]): Promise<void> | undefined {
    const earlier = new Set<string>();
    const news = changes.map(({ object, isGone }) => {
      const { name, namespace } = object.metadata;
      const isRepeat = earlier.size === earlier.add(qualifiedName(name, namespace)).size;
      if (isGone) return undefined;
      const [trimmed, slot] = [this.trimmed(object), this.#find(object)];
      return isRepeat || slot === NO_SLOT || trimmed.json !== this.table.jsonOf(slot) ? trimmed : undefined;
    });
    const indexes = [...this.indexes.values()];
    const changed = news.filter((it) => it !== undefined);
    const keys = indexes.map((index) => index.keysOf(changed));
    const write = (known: Keys[][]) => this.#write(changes, news, indexes, known);
    if (!keys.every((it) => Array.isArray(it))) return Promise.all(keys.map(async (it) => it)).then(write);
    write(keys);
    return undefined;
  }

  /** The next layout must no longer name it. */
  close(): void {
    this.isClosed = true;
    for (const index of this.indexes.values()) index.drop();
    this.table.drop();
  }

  #find({ metadata }: StoredObject): number {
    return this.table.find(metadata.namespace ?? "", metadata.name);
  }

  #write(changes: readonly ObjectChange[], news: (Trimmed | undefined)[], indexes: HeldIndex[], keys: Keys[][]): void {
    const { table } = this;
    let written = 0;
    for (const [at, { object, isGone }] of changes.entries()) {
      if (this.isClosed) return;
      const { name, namespace, resourceVersion } = object.metadata;
      const trimmed = news[at];
      const slot = trimmed ? table.put(namespace ?? "", name, trimmed.json) : this.#find(object);
      if (isGone) {
        table.delete(slot);
        continue;
      }
      table.setVersion(slot, resourceVersion);
      this.#listedIn = reaching(this.#listedIn, slot);
      this.#listedIn[slot] = this.#lists;
      if (!trimmed) continue;
      for (const [position, index] of indexes.entries()) index.set(slot, keys[position]?.[written]);
      written++;
      if (table.tooLarge.has(slot))
        this.#notice({ object: qualifiedName(name, namespace) }, "an object is too large, and reads of it will fail");
      this.options.onGrowth();
    }
    if (!this.isClosed && !this.isRelisting) table.commit();
  }
}
