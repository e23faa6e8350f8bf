// What the API server's decoder makes of a custom resource: unknown fields and nulls go, and defaults come.
import { objectsAt } from "../../kube/defaults/fields.ts";
import { cloneJson, isObject, own, setOwn, type JsonObject } from "../../kube/json.ts";

const OF_EVERY_RESOURCE = ["apiVersion", "kind", "metadata"];

const orDefault = (value: unknown, schema: JsonObject) =>
  (value === undefined || (value === null && schema.nullable !== true)) && schema.default !== undefined
    ? cloneJson(schema.default)
    : value;

function conform(value: unknown, schema: JsonObject, isResource: boolean, isInOpenList = false): void {
  const keepsUnknown = isInOpenList || schema["x-kubernetes-preserve-unknown-fields"] === true;
  const descend = (child: unknown, inner: JsonObject, isOpen = false) =>
    conform(child, inner, inner["x-kubernetes-embedded-resource"] === true, isOpen);
  if (Array.isArray(value)) {
    const [items = {}] = objectsAt(schema, "items");
    for (const at of value.keys()) descend((value[at] = orDefault(value[at], items)), items, keepsUnknown);
  }
  if (!isObject(value)) return;

  const [properties = {}] = objectsAt(schema, "properties");
  for (const key of new Set([...Object.keys(value), ...Object.keys(properties)])) {
    if (isResource && OF_EVERY_RESOURCE.includes(key)) continue;
    const inner = own(properties, key) ?? schema.additionalProperties;
    if (isObject(inner)) {
      const child = orDefault(own(value, key), inner);
      if (child === undefined || (child === null && inner.nullable !== true)) delete value[key];
      else setOwn<unknown>(value, key, child);
      descend(child, inner);
    } else if (!keepsUnknown && !inner) delete value[key];
  }
}

export const applySchema = (resource: JsonObject, schema: JsonObject) => conform(resource, schema, true);
