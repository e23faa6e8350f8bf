// What a patch and an apply make of an object. With no schema at hand, a list is one value.
import { isObject, own, setOwn, type JsonObject } from "../../kube/json.ts";

/** RFC 7386. */
export function mergePatch(target: unknown, patch: JsonObject): JsonObject {
  const merged = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else if (value !== undefined) setOwn(merged, key, isObject(value) ? mergePatch(own(merged, key), value) : value);
  }
  return merged;
}

/** The target without the fields that a manager applied `before`, and no longer does. */
export function withoutReleased(target: JsonObject, before: JsonObject, now: unknown): JsonObject {
  const kept = { ...target };
  for (const [key, was] of Object.entries(before)) {
    const [held, wanted] = [own(kept, key), isObject(now) ? own(now, key) : undefined];
    const rest = isObject(was) && isObject(held) ? withoutReleased(held, was, wanted) : undefined;
    if (rest && Object.keys(rest).length > 0) setOwn(kept, key, rest);
    else if (rest || wanted === undefined) delete kept[key];
  }
  return kept;
}
