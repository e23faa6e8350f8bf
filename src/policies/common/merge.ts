// Merges an apply configuration into an object, as a server-side apply would if no field had an owner.
import { isObject, own, setOwn, stringifyJson, type JsonObject } from "../../kube/json.ts";
import { MutationError } from "./errors.ts";
import { ANY, childOf, typeFault, type Schema } from "./schemas/schema.ts";

function identityOf({ keys = [] }: Schema, item: unknown): string {
  const isKeyed = keys.length > 0 && isObject(item);
  return stringifyJson(isKeyed ? keys.map(({ name, standard }) => own(item, name) ?? standard) : item);
}

function checkItems(schema: Schema, items: readonly unknown[], path: string): void {
  const seen = new Set<string>();
  for (const item of items) {
    const lacking = schema.keys?.find(
      ({ name, standard }) => (own(item as JsonObject, name) ?? standard) === undefined,
    );
    if (lacking) throw new MutationError(`an item of ${path} has no ${lacking.name}, by which items are merged`);
    if (seen.size === seen.add(identityOf(schema, item)).size)
      throw new MutationError(`${path} has two items with the same key`);
  }
}

function checkMergeable(schema: Schema, value: unknown, path: string, mayReplace: boolean): void {
  if (typeof value !== "object" || value === null || schema.type === "any") return;
  if (schema.isAtomic) {
    if (mayReplace) return;
    throw new MutationError(`${path} is atomic, so an apply configuration cannot set it: use a JSONPatch`);
  }
  const isList = Array.isArray(value);
  if (isList) checkItems(schema, value, path);
  for (const [key, child] of Object.entries(value)) {
    // The API server looks for atomic values in declared fields alone.
    const isUndeclared = !isList && !schema.fields?.has(key);
    checkMergeable(childOf(schema, key) ?? ANY, child, isList ? path : `${path}.${key}`, mayReplace || isUndeclared);
  }
}

/** The given items keep their order. A new one goes before the next given item that is stored, or else at the end. */
function mergeItems(schema: Schema, stored: readonly unknown[], given: readonly unknown[]): unknown[] {
  const storedIds = stored.map((item) => identityOf(schema, item));
  const positions = new Map(storedIds.map((id, at) => [id, at]));
  const givenIds = given.map((item) => identityOf(schema, item));
  const isGiven = new Set(givenIds);
  const result: unknown[] = [];
  let cursor = 0;
  let waiting: unknown[] = [];
  const keepUpTo = (end: number) => {
    for (; cursor < end; cursor++) if (!isGiven.has(storedIds[cursor] ?? "")) result.push(stored[cursor]);
  };
  given.forEach((item, at) => {
    const position = positions.get(givenIds[at] ?? "");
    if (position === undefined) return void waiting.push(item);
    keepUpTo(position < cursor ? stored.length : position);
    for (const added of waiting) result.push(added);
    result.push(merged(schema.element ?? ANY, stored[position], item));
    waiting = [];
  });
  keepUpTo(stored.length);
  return result.concat(waiting);
}

function merged(schema: Schema, stored: unknown, given: unknown): unknown {
  if (schema.isAtomic) return given;
  if (given === null) return schema.type === "object" || schema.type === "list" ? stored : null;
  if (schema.type === "list" && Array.isArray(stored)) return mergeItems(schema, stored, given as unknown[]);
  if (!isObject(stored) || !isObject(given)) return given;
  for (const [key, child] of Object.entries(given)) {
    const value = merged(childOf(schema, key) ?? ANY, own(stored, key), child);
    if (value !== undefined) setOwn<unknown>(stored, key, value);
  }
  return stored;
}

/** Edits `object`, which takes parts of `configuration`. After a `MutationError` it is as it was. */
export function applyConfiguration(
  object: JsonObject,
  configuration: JsonObject,
  schema: Schema,
  { replacesAtomic = false } = {},
): void {
  const fault = typeFault(schema, configuration, "Object", object);
  if (fault) throw new MutationError(fault);
  checkMergeable(schema, configuration, "Object", replacesAtomic);
  merged(schema, object, configuration);
}
