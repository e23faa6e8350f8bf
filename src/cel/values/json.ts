import { setOwn } from "../../kube/json.ts";
import { Budget, metered, spend } from "../budget.ts";
import { DURATION, OPTIONAL, TIMESTAMP, UINT } from "../types.ts";
import { entriesOf, isMap } from "./maps.ts";
import { spendOnText } from "./text.ts";
import { durationText, timestampText } from "./time.ts";
import { Boxed, CelError, doubleIn, holds, isList, type MapValue, structOf, type Value } from "./value.ts";

const STEPS_TO_COPY = 10;

function objectOf(map: MapValue): unknown {
  const object: Record<string, unknown> = {};
  for (const [key, value] of entriesOf(map)) {
    if (typeof key !== "string") return new CelError("a map has no JSON form unless all its keys are strings");
    spendOnText(key.length);
    const json = convert(value);
    if (json instanceof CelError) return json;
    setOwn(object, key, json);
  }
  return object;
}

function unbox(value: Boxed): unknown {
  if (holds(UINT, value)) return value.celValue > Number.MAX_SAFE_INTEGER ? value.celValue : Number(value.celValue);
  if (holds(TIMESTAMP, value)) return timestampText(value.celValue);
  if (holds(DURATION, value)) return durationText(value.celValue);
  if (holds(OPTIONAL, value) && value.celValue !== undefined) return convert(value.celValue);
  const struct = structOf(value);
  if (struct) return objectOf(struct.fields);
  const json = value.celType.traits?.toJson?.(value.celValue);
  if (typeof json === "string") spendOnText(json.length);
  return json === undefined ? new CelError(`a value of type ${value.celType.name} has no JSON form`) : json;
}

function convert(value: Value): unknown {
  spend(STEPS_TO_COPY);
  if (typeof value === "string") spendOnText(value.length);
  const number = doubleIn(value);
  if (number !== undefined) return Number.isFinite(number) ? number : new CelError(`${number} has no JSON form`);
  if (isMap(value)) return objectOf(value);
  if (value instanceof Boxed) return unbox(value);
  if (!isList(value)) return value;
  const items = value.map(convert);
  return items.find((item) => item instanceof CelError) ?? items;
}

/** A copy as plain JSON, which the caller may edit; or a `CelError` if there is none, or it would be vast. */
export const toJson = (value: Value, budget = new Budget()): unknown => metered(budget, () => convert(value));

/** As `toJson`, for a library's function: the running evaluation pays for it. */
export const plainJson = convert;
