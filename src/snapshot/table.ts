import { qualifiedName, type KindPart, type StoredObject } from "../kube/objects.ts";
import { Part, type Followed, type Surroundings } from "./followed.ts";
import { hashText } from "./hash.ts";
import type { LogReader } from "./log-reader.ts";
import { coversFields, tableLabel, tableName, type Fields } from "./needs.ts";
import { TableLogs } from "./table-logs.ts";

/** Its message holds nothing of a request, and so may be logged. */
class Unreadable extends Error {
  override name = "Unreadable";
}

const compareText = (left = "", right = "") => (left < right ? -1 : left > right ? 1 : 0);

/** Workers apply deltas from different starting points, so only a sorted list is the same on all of them. */
const byKey = ({ metadata: left }: StoredObject, { metadata: right }: StoredObject) =>
  compareText(left.namespace, right.namespace) || compareText(left.name, right.name);

/** One reader's view of one kind. Hashes lead to offsets in the log, and what is there says whether it was meant. */
export class Table {
  readonly logs: TableLogs;
  readonly #label: string;
  readonly #surroundings: Surroundings;

  constructor(kind: KindPart, surroundings: Surroundings) {
    this.logs = new TableLogs(tableName(kind), surroundings);
    this.#label = tableLabel(kind);
    this.#surroundings = surroundings;
  }

  /** Throws unless the objects have these fields, since one that is missing would read as unset. */
  requireFields(fields: Fields): void {
    this.#open(this.logs.objects, Part.status);
    if (coversFields(this.logs.layout?.fields, fields)) return;
    this.#surroundings.dependencies.read(this.logs.objects.salt ^ Part.layout);
    throw new Unreadable(`the snapshot of ${this.#label} is not usable (it has not been listed with these fields)`);
  }

  get(name: string, namespace = ""): StoredObject | undefined {
    // A plugin may pass on whatever a request holds, and no object has such a name.
    if (typeof name !== "string" || typeof namespace !== "string") return this.get("");
    const hash = hashText(hashText(this.#surroundings.seed, namespace), name);
    const { postings, offsets } = this.#open(this.logs.objects, hash);
    for (let entry = postings.first(hash); entry; entry = postings.next(entry)) {
      const object = this.#objectIf(offsets[postings.slotOf(entry)]!, namespace, name);
      if (object) return object;
    }
    return undefined;
  }

  list(namespace?: string): StoredObject[] {
    const found: StoredObject[] = [];
    if (namespace === undefined) {
      const { offsets } = this.#open(this.logs.objects, Part.everything);
      for (const offset of offsets) if (offset) found.push(this.#objectAt(offset));
      return found.sort(byKey);
    }
    const hash = hashText(this.#surroundings.seed, typeof namespace === "string" ? namespace : "");
    const { postings, offsets } = this.#open(this.logs.objects, hash);
    for (let entry = postings.first(hash); entry; entry = postings.next(entry)) {
      const object = this.#objectIf(offsets[postings.slotOf(entry)]!, namespace);
      if (object) found.push(object);
    }
    return found.sort(byKey);
  }

  byIndex(id: string, key: string): StoredObject[] {
    if (typeof key !== "string") throw new TypeError("an index key must be a string");
    const hash = hashText(this.#surroundings.seed, key);
    const index = this.logs.indexes.get(id) ?? this.#wantIndex(id);
    const objects = this.#open(this.logs.objects, Part.status);
    const log = this.#open(index, hash, id);
    if (!log.postings.first(hash)) return [];
    const slots = index.slotsOf(log, key, hash, (slot) => this.#tooLarge(objects.offsets[slot]!));
    const found = slots.map((slot) => this.#objectAt(objects.offsets[slot]!));
    return found.length > 1 ? found.sort(byKey) : found;
  }

  #wantIndex(id: string) {
    this.logs.want([id]);
    const index = this.logs.indexes.get(id)!;
    this.#surroundings.refresh();
    return index;
  }

  /** Notes the read, and gives the log. One that the reader has not attached is replayed on the spot. */
  #open(followed: Followed, part: number, indexId?: string): LogReader {
    const { dependencies, refresh } = this.#surroundings;
    dependencies.read(followed.salt ^ part);
    dependencies.read(followed.salt ^ Part.status);
    if (followed.open) return followed.open;
    if (this.logs.want([])) refresh();
    const log = followed.finish();
    if (log) return log;
    const what = indexId === undefined ? "the snapshot" : `the index ${indexId}`;
    throw new Unreadable(`${what} of ${this.#label} is not usable (${followed.status})`);
  }

  #objectAt(offset: number): StoredObject {
    return this.#surroundings.objects.at(offset) ?? this.#tooLarge(offset);
  }

  #objectIf(offset: number, namespace: string, name?: string): StoredObject | undefined {
    const object = this.#surroundings.objects.at(offset);
    if (object) {
      const { metadata } = object;
      return (metadata.namespace ?? "") === namespace && (name ?? metadata.name) === metadata.name ? object : undefined;
    }
    const [itsNamespace, itsName] = this.#surroundings.records.identityAt(offset);
    return itsNamespace === namespace && (name ?? itsName) === itsName ? this.#tooLarge(offset) : undefined;
  }

  #tooLarge(offset: number): never {
    const [namespace, name] = this.#surroundings.records.identityAt(offset);
    throw new Unreadable(`${qualifiedName(name, namespace)} of ${this.#label} is too large for the snapshot`);
  }
}
