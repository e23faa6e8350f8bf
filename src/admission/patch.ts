import { equalJson, isObject, own, type JsonObject } from "../kube/json.ts";

export type PatchOperation = { op: "add" | "replace"; path: string; value: unknown } | { op: "remove"; path: string };

const escapeSlashes = (key: string) => (key.includes("/") ? key.replaceAll("/", "~1") : key);

const escapeKey = (key: string | number) =>
  typeof key === "number" ? key : escapeSlashes(key.includes("~") ? key.replaceAll("~", "~0") : key);

/** Lists of containers, volumes and the like are keyed by name, so an edited item is still the same item. */
const isSameItem = (before: unknown, after: unknown) =>
  isObject(before) && isObject(after) && typeof before.name === "string"
    ? before.name === after.name
    : equalJson(before, after);

export class Differ {
  readonly operations: PatchOperation[] = [];
  /** The way to the value at hand. It is joined only for an operation, as most of an object is unchanged. */
  readonly keys: (string | number)[] = [];

  #path(key: string | number): string {
    let path = "";
    for (const parent of this.keys) path += `/${escapeKey(parent)}`;
    return `${path}/${escapeKey(key)}`;
  }

  objects(before: JsonObject, after: JsonObject): void {
    for (const key in before) {
      const value = own(after, key);
      if (value === undefined) this.operations.push({ op: "remove", path: this.#path(key) });
      else if (value !== before[key]) this.values(key, before[key], value);
    }
    for (const key in after) if (!Object.hasOwn(before, key)) this.added(key, after[key]);
  }

  added(key: string, value: unknown): void {
    if (value !== undefined) this.operations.push({ op: "add", path: this.#path(key), value });
  }

  values(key: string | number, before: unknown, after: unknown): void {
    if (before === after) return;
    if (Array.isArray(before) && Array.isArray(after)) {
      this.keys.push(key);
      this.#lists(before, after);
      this.keys.pop();
    } else if (isObject(before) && isObject(after) && !(after instanceof Date)) {
      this.keys.push(key);
      this.objects(before, after);
      this.keys.pop();
    } else {
      this.operations.push({ op: "replace", path: this.#path(key), value: after ?? null });
    }
  }

  /** Pairs items from the start, and adds or removes at the first place where that stops working. */
  #lists(before: unknown[], after: unknown[]): void {
    let growth = after.length - before.length;
    let from = 0;
    for (let to = 0; from < before.length || to < after.length;) {
      const paired = growth === 0 || (from < before.length && to < after.length && isSameItem(before[from], after[to]));
      if (paired) {
        this.values(to, before[from++], after[to++]);
      } else if (growth > 0) {
        this.operations.push({ op: "add", path: this.#path(to), value: after[to++] ?? null });
        growth--;
      } else {
        this.operations.push({ op: "remove", path: this.#path(to) });
        from++;
        growth++;
      }
    }
  }
}

/** The JSON Patch from one object to the other. It touches only what differs, and applies strictly. */
export function diff(before: JsonObject, after: JsonObject): PatchOperation[] {
  const differ = new Differ();
  differ.objects(before, after);
  return differ.operations;
}
