import { Records } from "./delta.ts";
import { hashText } from "./hash.ts";
import { IndexWriter } from "./index-writer.ts";
import { LogWriter } from "./log-writer.ts";
import { Head, MAX_OBJECT_BYTES } from "./memory.ts";
import { Postings, reaching } from "./postings.ts";
import type { Space } from "./space.ts";

export const NO_SLOT = -1;

/** One kind's objects and indexes. Each object has a slot. Readers see no change until `commit`, and then all. */
export class TableWriter {
  readonly log: LogWriter;
  readonly indexes = new Map<string, IndexWriter>();
  /** The slots of the objects of which only the name is kept. */
  readonly tooLarge = new Set<number>();
  /** Every slot is below it. */
  slots = 0;
  readonly #records: Records;
  readonly #names = new Postings();
  readonly #freeSlots: number[] = [];
  /** A hash of each object's `resourceVersion`. */
  #versions: Int32Array = new Int32Array(8);
  #commits = 0;
  #isDirty = false;

  constructor(
    private readonly space: Space,
    private readonly seed: number,
  ) {
    this.log = new LogWriter(space);
    this.#records = new Records(space.bytes);
  }

  get size(): number {
    return this.slots - this.#freeSlots.length;
  }

  get logs(): LogWriter[] {
    return [this.log, ...Array.from(this.indexes.values(), ({ log }) => log)];
  }

  addIndex(id: string): IndexWriter {
    const index = new IndexWriter(this.space, this.seed);
    this.indexes.set(id, index);
    return index;
  }

  /** The next layout must no longer name it. */
  dropIndex(id: string): void {
    this.indexes.get(id)?.log.drop(this.#commits);
    this.indexes.delete(id);
  }

  find(namespace: string, name: string): number {
    const names = this.#names;
    for (let entry = names.first(hashText(hashText(this.seed, namespace), name)); entry; entry = names.next(entry)) {
      const found = this.identityOf(names.slotOf(entry));
      if (found[0] === namespace && found[1] === name) return names.slotOf(entry);
    }
    return NO_SLOT;
  }

  has(slot: number): boolean {
    return this.log.offsetOf(slot) !== 0;
  }

  identityOf(slot: number): [namespace: string, name: string] {
    return this.#records.identityAt(this.log.offsetOf(slot));
  }

  /** Empty for an object that is too large. */
  jsonOf(slot: number): string {
    return this.#records.jsonAt(this.log.offsetOf(slot));
  }

  /** Returns a test of whether the object is now at a `resourceVersion`. */
  versionOf(slot: number): (version?: string) => boolean {
    const held = this.#versions[slot];
    return (version = "") => held === hashText(this.seed, version);
  }

  setVersion(slot: number, version = ""): void {
    this.#versions = reaching(this.#versions, slot);
    this.#versions[slot] = hashText(this.seed, version);
  }

  /** Returns the object's slot. The caller sets its keys in each index. */
  put(namespace: string, name: string, json: string): number {
    const namespaceHash = hashText(this.seed, namespace);
    const hash = hashText(namespaceHash, name);
    let slot = this.find(namespace, name);
    if (slot === NO_SLOT) this.#names.add((slot = this.#freeSlots.pop() ?? this.slots++), hash);
    const fits = Buffer.byteLength(json) <= MAX_OBJECT_BYTES;
    this.tooLarge[fits ? "delete" : "add"](slot);
    this.log.put(slot, [hash, namespaceHash], JSON.stringify([namespace, name]), fits ? json : "");
    this.#isDirty = true;
    return slot;
  }

  setKeys(index: IndexWriter, ...[slot, keys]: Parameters<IndexWriter["set"]>): void {
    index.set(slot, keys);
    this.#isDirty = true;
  }

  delete(slot: number): void {
    if (!this.has(slot)) return;
    this.log.delete(slot);
    for (const index of this.indexes.values()) index.set(slot, []);
    this.tooLarge.delete(slot);
    this.#names.remove(slot);
    this.#freeSlots.push(slot);
    this.#isDirty = true;
  }

  commit(): void {
    if (!this.#isDirty) return;
    this.#isDirty = false;
    const { logs } = this;
    const commit = (this.#commits = (this.#commits + 1) | 0);
    for (const log of logs) log.compact();
    for (const log of logs) log.stage(commit);
    Atomics.store(this.space.words, this.log.head / 4 + Head.commits, commit);
    for (const log of logs) log.dropPassed();
    this.space.announce();
  }

  /** The next layout must no longer name it. */
  drop(): void {
    for (const log of this.logs) log.drop(this.#commits);
  }
}
