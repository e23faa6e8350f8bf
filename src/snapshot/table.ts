import { qualifiedName, type StoredObject } from "../kube/objects.ts";
import { Change, type Delta } from "./delta.ts";
import type { Dependencies } from "./dependencies.ts";
import type { TableLayout } from "./layout.ts";
import { isUsable, type TableStatus } from "./memory.ts";
import type { ObjectCache } from "./object-cache.ts";

/** Most keys have one object, which then costs no set. */
type Bucket = number | Set<number>;

interface Index {
  readonly buckets: Map<string, Bucket>;
  /** Objects on which the index function threw. */
  readonly failed: Set<number>;
}

const INDEX_SCOPE = "#";

function addTo({ buckets }: Index, key: string, offset: number): void {
  const bucket = buckets.get(key);
  if (typeof bucket === "object") bucket.add(offset);
  else buckets.set(key, bucket === undefined ? offset : new Set([bucket, offset]));
}

function removeFrom({ buckets }: Index, key: string, offset: number): void {
  const bucket = buckets.get(key);
  if (typeof bucket === "object" && bucket.size > 1) bucket.delete(offset);
  else buckets.delete(key);
}

const compareText = (left = "", right = "") => (left < right ? -1 : left > right ? 1 : 0);

/** Workers apply deltas from different starting points, so only a sorted list is the same on all of them. */
const byKey = ({ metadata: left }: StoredObject, { metadata: right }: StoredObject) =>
  compareText(left.namespace, right.namespace) || compareText(left.name, right.name);

/** One reader's view of one kind: keys and indexes lead to offsets in the log, where the objects stay. */
export class Table {
  readonly #offsets = new Map<string, Map<string, number>>();
  readonly #indexes: Index[];
  readonly #objects: ObjectCache;
  readonly #dependencies: Dependencies;
  #status: TableStatus = "syncing";
  #usable = false;

  constructor(
    readonly layout: TableLayout,
    objects: ObjectCache,
    dependencies: Dependencies,
  ) {
    this.#indexes = layout.indexes.map(() => ({ buckets: new Map(), failed: new Set() }));
    this.#objects = objects;
    this.#dependencies = dependencies;
  }

  get(name: string, namespace = ""): StoredObject | undefined {
    this.#dependencies.read(this.layout.id, namespace, name);
    this.#requireUsable();
    const offset = this.#offsets.get(namespace)?.get(name);
    return offset === undefined ? undefined : this.#objects.at(offset);
  }

  list(namespace?: string): StoredObject[] {
    if (namespace === undefined) this.#dependencies.readAll(this.layout.id);
    else this.#dependencies.read(this.layout.id, namespace, "");
    this.#requireUsable();
    const scopes = namespace === undefined ? [...this.#offsets.values()] : [this.#offsets.get(namespace)];
    return this.#decodeAll(scopes.flatMap((names) => [...(names?.values() ?? [])]));
  }

  byIndex(position: number, rawKey: string): StoredObject[] {
    const key = rawKey.toWellFormed();
    this.#dependencies.read(this.layout.id, INDEX_SCOPE, key);
    this.#requireUsable();
    const index = this.#indexes[position];
    for (const offset of index?.failed ?? []) {
      const { name, namespace } = this.#objects.at(offset).metadata;
      throw new Error(`an index of ${this.layout.label} cannot read ${qualifiedName(name, namespace)}`);
    }
    const bucket = index?.buckets.get(key);
    if (bucket === undefined) return [];
    return typeof bucket === "number" ? [this.#objects.at(bucket)] : this.#decodeAll([...bucket]);
  }

  setStatus(status: TableStatus): void {
    if (status === this.#status) return;
    this.#status = status;
    this.#usable = isUsable(status);
    this.#dependencies.changedAll(this.layout.id);
  }

  apply(delta: Delta, offset: number): void {
    const { change, namespace, name } = delta;
    let names = this.#offsets.get(namespace);
    const previous = names?.get(name);
    const moved = change === Change.MOVE && previous !== undefined;
    if (previous !== undefined) {
      this.#reindex(this.#objects.deltaAt(previous), previous, false, moved);
      this.#objects.forget(previous, moved ? offset : undefined);
    }
    if (change === Change.DELETE) {
      if (names?.delete(name) && names.size === 0) this.#offsets.delete(namespace);
    } else {
      if (!names) this.#offsets.set(namespace, (names = new Map<string, number>()));
      names.set(name, offset);
      this.#reindex(delta, offset, true, moved);
    }
    if (moved) return;
    this.#dependencies.changed(this.layout.id, namespace, name);
    this.#dependencies.changed(this.layout.id, namespace, "");
  }

  #reindex({ indexEntries }: Delta, offset: number, adding: boolean, moved: boolean): void {
    for (const entry of indexEntries) {
      const index = this.#indexes[entry.index ?? 0];
      const key = entry.key ?? "";
      if (!index) continue;
      if (entry.failed) {
        index.failed[adding ? "add" : "delete"](offset);
        if (!moved) this.#dependencies.changedAll(this.layout.id);
      } else {
        (adding ? addTo : removeFrom)(index, key, offset);
        if (!moved) this.#dependencies.changed(this.layout.id, INDEX_SCOPE, key);
      }
    }
  }

  #decodeAll(offsets: number[]): StoredObject[] {
    return offsets.map((offset) => this.#objects.at(offset)).sort(byKey);
  }

  #requireUsable(): void {
    if (!this.#usable) throw new Error(`the snapshot of ${this.layout.label} is not usable (${this.#status})`);
  }
}
