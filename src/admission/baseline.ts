import type { Selection } from "../kube/field-paths.ts";
import { cloneJson, setOwn, type JsonObject } from "../kube/json.ts";
import { Deferred, MANAGED_FIELDS, untouchedList } from "./managed-fields.ts";
import { Differ, type PatchOperation } from "./patch.ts";

/** Stands where a container's entries would end, if they are not noted. */
const UNNOTED = 0;

const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

/** Tells what has been edited in an object since it was made. */
export interface Original {
  patchTo(object: JsonObject): PatchOperation[];
}

/** A plain copy with the list unparsed. One object with an accessor would slow the loops below for all others. */
function entriesOf(metadata: object): JsonObject {
  const deferred = untouchedList(metadata);
  if (!deferred) return metadata as JsonObject;
  const entries: JsonObject = {};
  for (const key in metadata) setOwn(entries, key, key === MANAGED_FIELDS ? deferred : (metadata as JsonObject)[key]);
  return entries;
}

/**
 * An object as it was before the mutators ran. Cloning it and comparing the two costs four times as much as this, which
 * notes it in one flat list: each object or list itself and where its entries end, then its keys and values in order.
 */
export class Baseline implements Original {
  // oxlint-disable-next-line unicorn/no-new-array -- room for a typical pod, so that it need not grow
  readonly #notes = new Array<unknown>(512);
  readonly #differ = new Differ();

  /** Edits inside other fields than `changing` go unseen. */
  constructor(object: JsonObject, changing: Selection = true) {
    this.#note(object, 0, "", changing);
  }

  /** The patch that leads to what the mutators have left. Call it once. */
  patchTo(object: JsonObject): PatchOperation[] {
    if (object !== this.#notes[0] || !this.#followObject(object, 0)) {
      this.#differ.operations.length = 0;
      this.#differ.objects(this.#restore(0) as JsonObject, object);
    }
    return this.#differ.operations;
  }

  /** Copies what has been added. It may be a module's constant, which the next mutator would edit for every later request. */
  detachAdditions(object: JsonObject): JsonObject {
    const noted = new Set(this.#notes.filter(isContainer));
    const detach = (container: object): object => {
      if (!noted.has(container)) return cloneJson(container);
      for (const key of Object.keys(container)) {
        const child = key === MANAGED_FIELDS && untouchedList(container) ? undefined : (container as JsonObject)[key];
        if (isContainer(child)) (container as JsonObject)[key] = detach(child);
      }
      return container;
    };
    return detach(object) as JsonObject;
  }

  /** Returns where the notes on it end. */
  #note(container: object, start: number, under: string, changing: Selection | undefined): number {
    const notes = this.#notes;
    let at = start + 2;
    notes[start] = container;
    notes[start + 1] = UNNOTED;
    if (changing === undefined || container instanceof Deferred) return at;
    if (Array.isArray(container)) {
      for (let index = 0; index < container.length; index++) {
        const item: unknown = container[index];
        if (isContainer(item)) at = this.#note(item, at, "", changing);
        else notes[at++] = item;
      }
    } else {
      const entries = under === "metadata" ? entriesOf(container) : (container as JsonObject);
      for (const key in entries) {
        const value = entries[key];
        notes[at++] = key;
        if (isContainer(value)) at = this.#note(value, at, key, changing === true || changing.get(key));
        else notes[at++] = value;
      }
    }
    return (notes[start + 1] = at);
  }

  /** Where the notes on the value at this position end. */
  #after(at: number): number {
    return isContainer(this.#notes[at]) ? (this.#notes[at + 1] as number) || at + 2 : at + 1;
  }

  /** Walks the live value in step with its notes. Only where the two fall out of step is the old value rebuilt and compared. */
  #follow(key: string | number, value: unknown, at: number): void {
    const { operations, keys } = this.#differ;
    if (value === this.#notes[at]) {
      if (this.#notes[at + 1] === UNNOTED) return;
      const found = operations.length;
      keys.push(key);
      const inStep = Array.isArray(value)
        ? this.#followList(value, at)
        : this.#followObject(key === "metadata" ? entriesOf(value as object) : (value as JsonObject), at);
      keys.pop();
      if (inStep) return;
      operations.length = found;
    }
    this.#differ.values(key, this.#restore(at), value instanceof Deferred ? value.parse() : value);
  }

  #followList(list: unknown[], start: number): boolean {
    const notes = this.#notes;
    const end = notes[start + 1];
    let at = start + 2;
    for (let index = 0; index < list.length; index++, at = this.#after(at)) {
      const item = list[index];
      if (at === end || item !== notes[at]) return false;
      if (isContainer(item)) this.#follow(index, item, at);
    }
    return at === end;
  }

  /** New keys come after the old ones, and so leave those in step. */
  #followObject(object: JsonObject, start: number): boolean {
    const notes = this.#notes;
    const end = notes[start + 1];
    let at = start + 2;
    for (const key in object) {
      const value = object[key];
      if (at === end) {
        this.#differ.added(key, value);
        continue;
      }
      if (key !== notes[at++] || value === undefined) return false;
      if (isContainer(value) || value !== notes[at]) this.#follow(key, value, at);
      at = this.#after(at);
    }
    return at === end;
  }

  #restore(start: number): unknown {
    const notes = this.#notes;
    const noted = notes[start];
    if (!isContainer(noted)) return noted;
    if (noted instanceof Deferred) return noted.parse();
    const end = notes[start + 1] as number;
    if (end === UNNOTED) return noted;
    if (Array.isArray(noted)) {
      const list: unknown[] = [];
      for (let at = start + 2; at < end; at = this.#after(at)) list.push(this.#restore(at));
      return list;
    }
    const object: JsonObject = {};
    for (let at = start + 2; at < end; at = this.#after(at + 1))
      if (notes[at + 1] !== undefined) setOwn(object, notes[at] as string, this.#restore(at + 1));
    return object;
  }
}
