import type { StoredObject } from "../kube/objects.ts";
import { advance, Followed, Part, saltOf, type Surroundings } from "./followed.ts";
import { IndexReader } from "./index-reader.ts";
import type { TableLayout } from "./layout.ts";

/** With no name, the kind's status has changed, and so anything may have. `previous` reads the object as it was. */
export type ChangeListener = (namespace?: string, name?: string, previous?: () => StoredObject | undefined) => void;

/** The logs that one reader follows of one kind. */
export class TableLogs {
  readonly objects: Followed;
  readonly indexes = new Map<string, IndexReader>();
  readonly listeners = new Set<ChangeListener>();
  layout: TableLayout | undefined;
  /** A kind that no one has asked for costs nothing. */
  isWanted = false;
  /** For the listeners: pairs of an object's old and new offset. */
  #changes: number[] = [];
  #hasNewStatus = false;

  constructor(
    readonly name: string,
    private readonly surroundings: Surroundings,
  ) {
    const { dependencies, objects } = surroundings;
    const salt = saltOf(surroundings, name);
    const onRecord = (previous: number, offset: number, isMove: boolean) => {
      if (previous) objects.forget(previous, isMove ? offset : undefined);
      if (isMove) return;
      dependencies.changed(salt ^ Part.everything);
      if (this.listeners.size > 0) this.#changes.push(previous, offset);
    };
    this.objects = new Followed(salt, { onHash: (hash) => dependencies.changed(salt ^ hash), onRecord }, surroundings);
  }

  get all(): Followed[] {
    return [this.objects, ...this.indexes.values()];
  }

  /** Returns whether that is news, which the next `setLayout` acts on. */
  want(indexes: readonly string[]): boolean {
    const added = indexes.filter((id) => !this.indexes.has(id));
    for (const id of added)
      this.indexes.set(id, new IndexReader(saltOf(this.surroundings, this.name, id), this.surroundings));
    const isNews = !this.isWanted || added.length > 0;
    this.isWanted = true;
    return isNews;
  }

  setLayout(layout: TableLayout | undefined): void {
    if (!this.isWanted) return;
    const { objects, dependencies } = this.surroundings;
    if (this.objects.log?.listener && layout?.head !== this.objects.log.head) objects.clear();
    if (this.objects.setLayout(layout)) this.#hasNewStatus = true;
    for (const [id, index] of this.indexes) {
      const held = layout?.indexes.find((it) => it.id === id);
      if (index.log && !held) this.indexes.delete(id);
      index.setLayout(held);
    }
    this.layout = layout;
    dependencies.changed(this.objects.salt ^ Part.layout);
  }

  catchUp(): void {
    if (!this.objects.log) return;
    const logs = [this.objects.log];
    for (const { log } of this.indexes.values()) if (log) logs.push(log);
    advance(this.surroundings.words, this.objects.log, logs);
  }

  /** Call it when every table has caught up, and before the reader's pin moves. */
  tellListeners(): void {
    if (!this.#hasNewStatus && this.#changes.length === 0) return;
    const { records } = this.surroundings;
    const [changes, hasNewStatus] = [this.#changes, this.#hasNewStatus];
    [this.#changes, this.#hasNewStatus] = [[], false];
    for (let at = 0; at < changes.length; at += 2) {
      const previous = changes[at]!;
      const [namespace, name] = records.identityAt(previous || changes[at + 1]!);
      const read = () => (previous ? records.objectAt(previous) : undefined);
      for (const listener of this.listeners) listener(namespace, name, read);
    }
    if (hasNewStatus) for (const listener of this.listeners) listener();
  }
}
