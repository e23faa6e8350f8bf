// JSON Pointers, and the three operations of JSON Patch that Sluice makes.
import type { PatchOperation } from "../admission/patch.ts";
import { cloneJson, own, setOwn, type JsonObject } from "../kube/json.ts";

export const pointerOf = (keys: readonly (string | number)[]) =>
  keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

/** The object or list that holds what the pointer names, if there is one. */
export function locate(root: unknown, pointer: string): { parent: JsonObject; key: string } | undefined {
  const keys = pointer.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const parent = keys.slice(1, -1).reduce((value, key) => own(value as JsonObject, key), root);
  return typeof parent === "object" && parent !== null
    ? { parent: parent as JsonObject, key: keys.at(-1) as string }
    : undefined;
}

/** A patched copy. An operation whose place does not exist is passed over. */
export function patched<T>(object: T, patch: readonly PatchOperation[]): T {
  const copy = cloneJson(object);
  for (const operation of patch) {
    const place = locate(copy, operation.path);
    if (!place) continue;
    const { parent, key } = place;
    const values = operation.op === "remove" ? [] : [cloneJson(operation.value)];
    if (Array.isArray(parent)) parent.splice(Number(key), operation.op === "add" ? 0 : 1, ...values);
    else if (operation.op === "remove") delete parent[key];
    else setOwn(parent, key, values[0]);
  }
  return copy;
}
