import { own, setOwn } from "../../kube/json.ts";
import { spend } from "../budget.ts";
import { DURATION, MAP, TIMESTAMP, TYPE, UINT } from "../types.ts";
import { Boxed, CelError, doubleIn, holds, isFields, isInt, type MapValue, typeOf, type Value } from "./value.ts";

export type Entry = readonly [Value, Value];

/** Listing and setting keys takes V8 several times as long as a step through a list. */
const STEPS_FOR_A_KEY = 4;

export const isMap = (value: unknown): value is MapValue => isFields(value) || holds(MAP, value);

/** A text that equal keys share, as 1, 1u and 1.0 do. `undefined` for what cannot be a key. */
export function keyText(key: Value): string | undefined {
  if (typeof key === "string") {
    spend(key.length / 16);
    return `"${key}`;
  }
  if (isInt(key) || typeof key === "boolean" || key === null) return String(key);
  if (holds(UINT, key)) return String(key.celValue);
  if (holds(DURATION, key)) return `d${key.celValue}`;
  if (holds(TIMESTAMP, key)) return `t${key.celValue.nanos}`;
  if (holds(TYPE, key)) return `:${key.celValue.name}`;
  const number = doubleIn(key);
  if (number === undefined) return undefined;
  return String(Number.isInteger(number) ? BigInt(number) : number);
}

export function lookUp(map: MapValue, key: Value): Value | undefined {
  if (map instanceof Boxed) return map.celValue.get(keyText(key) ?? "")?.[1];
  return typeof key === "string" ? own(map, key) : undefined;
}

export function keysOf(map: MapValue): Value[] {
  const keys =
    map instanceof Boxed
      ? Array.from(map.celValue.values(), ([key]) => key)
      : Object.keys(map).filter((key) => map[key] !== undefined);
  spend(keys.length * STEPS_FOR_A_KEY);
  return keys;
}

export const entriesOf = (map: MapValue): Entry[] => keysOf(map).map((key) => [key, lookUp(map, key) ?? null]);

/** Of two entries with one key, the later counts. */
export function mapFrom(entries: readonly Entry[]): MapValue | CelError {
  spend(entries.length * STEPS_FOR_A_KEY);
  if (entries.every(([key]) => typeof key === "string")) {
    const fields: Record<string, Value> = {};
    for (const [key, value] of entries) setOwn(fields, key as string, value);
    return fields;
  }
  const byText = new Map<string, Entry>();
  for (const entry of entries) {
    const text = keyText(entry[0]);
    if (text === undefined) return new CelError(`a value of type ${typeOf(entry[0]).name} cannot be a map's key`);
    byText.set(text, entry);
  }
  return new Boxed<unknown>(MAP, byText) as MapValue;
}
