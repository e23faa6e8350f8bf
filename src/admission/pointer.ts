// JSON Pointers, and the three operations of JSON Patch that Sluice makes. Neither library for this keeps every object
// whole: rfc6902 drops a key called `__proto__`, and fast-json-patch cannot copy a `bigint`.
import { cloneJson, own, setOwn, type JsonObject } from "../kube/json.ts";
import type { PatchOperation } from "./patch.ts";

export const pointerOf = (keys: readonly (string | number)[]) =>
  keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

export const stepsOf = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** The object or list that holds what the pointer names, if there is one. */
export function locate(root: unknown, pointer: string): { parent: JsonObject; key: string } | undefined {
  const steps = stepsOf(pointer);
  const key = steps.pop() ?? "";
  const parent = steps.reduce((value, step) => own(value as JsonObject, step), root);
  return typeof parent === "object" && parent !== null ? { parent: parent as JsonObject, key } : undefined;
}

/** Edits `root`, and returns what was displaced. An operation whose place does not exist is passed over. */
export function applyOperation(root: unknown, operation: PatchOperation): unknown {
  const place = locate(root, operation.path);
  if (!place) return undefined;
  const { parent, key } = place;
  const values = operation.op === "remove" ? [] : [cloneJson(operation.value)];
  if (Array.isArray(parent)) return parent.splice(Number(key), operation.op === "add" ? 0 : 1, ...values)[0];
  const old = own(parent, key);
  if (operation.op === "remove") delete parent[key];
  else setOwn(parent, key, values[0]);
  return old;
}

/** A patched copy. */
export function patched<T>(object: T, patch: readonly PatchOperation[]): T {
  const copy = cloneJson(object);
  for (const operation of patch) applyOperation(copy, operation);
  return copy;
}
