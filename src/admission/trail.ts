// What the parser has built, in one flat list, so that an edit can be ruled out at a third of the cost of a `Baseline`.
import type { JsonObject } from "../kube/json.ts";
import { MANAGED_FIELDS, untouchedList } from "./managed-fields.ts";

/** For each object: itself, its keys and then its values. For each list: itself, its length and then its items. */
export interface Trail {
  readonly entries: readonly unknown[];
  readonly length: number;
}

/** Stands for the keys of a `metadata` whose last is deferred, and is followed by the others. */
export const DEFERRING = null;

function isObjectIntact(
  object: JsonObject,
  keys: readonly string[],
  entries: readonly unknown[],
  first: number,
): boolean {
  let at = 0;
  for (const key in object) if (key !== keys[at] || object[key] !== entries[first + at++]) return false;
  return at === keys.length;
}

/** Apart from the above, which one object with an accessor would slow for all others. */
function isMetadataIntact(
  metadata: JsonObject,
  keys: readonly string[],
  entries: readonly unknown[],
  first: number,
): boolean {
  let at = 0;
  for (const key in metadata) {
    if (at < keys.length ? key !== keys[at] || metadata[key] !== entries[first + at] : key !== MANAGED_FIELDS)
      return false;
    at++;
  }
  return at === keys.length + 1 && untouchedList(metadata) !== undefined;
}

/** True only if nothing has changed. It may be false for no change, as for keys that were repeated or are numbers. */
export function isIntact({ entries, length }: Trail): boolean {
  for (let at = 0; at < length;) {
    const container = entries[at++];
    const form = entries[at++] as number | readonly string[] | typeof DEFERRING;
    if (typeof form === "number") {
      const list = container as unknown[];
      if (list.length !== form) return false;
      for (let index = 0; index < form; index++) if (list[index] !== entries[at++]) return false;
    } else if (form === DEFERRING) {
      const keys = entries[at++] as readonly string[];
      if (!isMetadataIntact(container as JsonObject, keys, entries, at)) return false;
      at += keys.length;
    } else {
      if (!isObjectIntact(container as JsonObject, form, entries, at)) return false;
      at += form.length;
    }
  }
  return true;
}
