// Walking and filling in a manifest. A field of the wrong type is left as it is.
import { cloneJson, isObject, own, setOwn, type JsonObject } from "../json.ts";
import { Quantity } from "../quantity.ts";

/** The objects at a dotted path, which passes through lists. */
export function objectsAt(root: unknown, path = ""): JsonObject[] {
  const objectsIn = (value: unknown) => [value].flat().filter(isObject);
  const steps = path ? path.split(".") : [];
  return steps.reduce((found, step) => found.flatMap((it) => objectsIn(own(it, step))), objectsIn(root));
}

/** Sets each field that is absent or empty text. */
export function fill(targets: JsonObject | JsonObject[], defaults: JsonObject): void {
  for (const target of [targets].flat()) {
    for (const [key, value] of Object.entries(defaults)) {
      if (value !== undefined && (own(target, key) ?? "") === "") setOwn<unknown>(target, key, cloneJson(value));
    }
  }
}

/** The object in a field, which is made if need be. */
export function ensure(parent: JsonObject, key: string): JsonObject {
  const child = (parent[key] ??= {});
  return isObject(child) ? child : {};
}

export function append(parent: JsonObject, key: string, ...items: unknown[]): void {
  const list = parent[key] ?? [];
  if (Array.isArray(list) && items.length > 0) parent[key] = [...(list as unknown[]), ...items];
}

const isZero = (value: unknown) =>
  value === "" ||
  value === false ||
  value === 0 ||
  (typeof value === "object" && Object.keys(value ?? {}).length === 0);

/** Go leaves these fields out when they are false, zero or empty. */
export function omitZero(targets: JsonObject | JsonObject[], fields: string): void {
  for (const target of [targets].flat())
    for (const key of fields.split(" ")) if (isZero(target[key])) delete target[key];
}

/** As `kubectl apply` and the decoder do between them. In a list of texts, a null is an empty one. */
export function dropNulls(value: unknown): void {
  if (Array.isArray(value)) {
    const holdsTexts = value.every((item) => item === null || typeof item === "string");
    for (const [at, item] of value.entries()) {
      if (holdsTexts && item === null) value[at] = "";
      else dropNulls(item);
    }
  }
  if (!isObject(value)) return;
  for (const key of Object.keys(value)) {
    if (value[key] === null) delete value[key];
    else dropNulls(value[key]);
  }
}

/** Respells each amount in these resource lists as the API server does: `0.5` becomes `500m`, and `1024Mi` `1Gi`. */
export function canonicalQuantities(root: unknown, ...paths: string[]): void {
  for (const list of paths.flatMap((path) => objectsAt(root, path))) {
    for (const [name, text] of Object.entries(list)) {
      const amount = Quantity.parse(text);
      if (amount) setOwn<unknown>(list, name, Quantity.fromMilliValue(amount.milliValue(), amount.format).toString());
    }
  }
}
