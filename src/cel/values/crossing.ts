// How values pass into and out of a library's function.
import { DOUBLE, DYN, type Type } from "../types.ts";
import { isMap } from "./maps.ts";
import {
  box,
  type Boxed,
  CelError,
  double,
  doubleIn,
  isFields,
  isList,
  type Outcome,
  typeOf,
  type Value,
} from "./value.ts";

/** As in the API server, a list is judged by its first item. */
export function fits(type: Type, value: Outcome): boolean {
  if (value instanceof CelError) return false;
  switch (type.kind) {
    case "dyn":
    case "parameter":
      return true;
    case "list":
      return isList(value) && (value.length === 0 || fits(type.parameters[0] ?? DYN, value[0] ?? null));
    case "map":
      return isMap(value);
    default:
      return typeOf(value).name === type.name || (type.kind === "struct" && isFields(value));
  }
}

export const isBoxedType = (type: Type) => type.traits !== undefined || type === DOUBLE;

export function argumentFor(type: Type, value: Value): unknown {
  if (type === DOUBLE) return doubleIn(value);
  return type.traits ? (value as Boxed).celValue : value;
}

export function resultOf(type: Type, returned: unknown): Outcome {
  if (type === DOUBLE && typeof returned === "number") return double(returned);
  return type.traits ? box(type, returned) : (returned as Outcome);
}
