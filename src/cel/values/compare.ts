import { spend } from "../budget.ts";
import { BYTES, DURATION, OPTIONAL, TIMESTAMP, UINT } from "../types.ts";
import { isMap, keysOf, lookUp } from "./maps.ts";
import { compareText } from "./text.ts";
import {
  Boxed,
  CelError,
  doubleIn,
  type Fields,
  holds,
  type Int,
  isInt,
  isList,
  type MapValue,
  noOverload,
  type Outcome,
  type Value,
} from "./value.ts";

const NOT_ORDERED = new CelError("NaN is neither less nor greater than a number");

export function wholeIn(value: Outcome): Int | undefined {
  if (isInt(value)) return value;
  return holds(UINT, value) ? value.celValue : undefined;
}

function order(left: Int, right: Int): number {
  if (left < right) return -1;
  if (left > right) return 1;
  return left >= right ? 0 : NaN;
}

/** Whole numbers compare exactly. Beside a double, one is rounded to a double first, as in the API server. */
function compareNumbers(left: Outcome, right: Outcome): number | undefined {
  const wholeLeft = wholeIn(left);
  const wholeRight = wholeIn(right);
  if (wholeLeft !== undefined && wholeRight !== undefined) return order(wholeLeft, wholeRight);
  const a = wholeLeft ?? doubleIn(left);
  const b = wholeRight ?? doubleIn(right);
  return a === undefined || b === undefined ? undefined : order(Number(a), Number(b));
}

function compareBytes(left: Buffer, right: Buffer): number {
  spend(Math.min(left.length, right.length) / 64);
  return Buffer.compare(left, right);
}

/** -1, 0 or 1. `name` is the operation that an error names. */
export function compare(name: string, left: Outcome, right: Outcome): number | CelError {
  if (typeof left === "string" && typeof right === "string") return compareText(left, right);
  const numeric = compareNumbers(left, right);
  if (numeric !== undefined) return Number.isNaN(numeric) ? NOT_ORDERED : numeric;
  if (typeof left === "boolean" && typeof right === "boolean") return Number(left) - Number(right);
  if (holds(BYTES, left) && holds(BYTES, right)) return compareBytes(left.celValue, right.celValue);
  if (holds(DURATION, left) && holds(DURATION, right)) return order(left.celValue, right.celValue);
  if (holds(TIMESTAMP, left) && holds(TIMESTAMP, right)) return order(left.celValue.nanos, right.celValue.nanos);
  return noOverload(name, left, right);
}

function equalMaps(left: MapValue, right: MapValue): boolean {
  const keys = keysOf(left);
  return keys.length === keysOf(right).length && keys.every((key) => equalIfAny(lookUp(left, key), lookUp(right, key)));
}

function equalIfAny(left: Value | undefined, right: Value | undefined): boolean {
  return left === undefined || right === undefined ? left === right : equal(left, right);
}

function equalBoxes(left: Boxed, right: Boxed): boolean {
  if (holds(OPTIONAL, left) && holds(OPTIONAL, right)) return equalIfAny(left.celValue, right.celValue);
  if (holds(BYTES, left) && holds(BYTES, right)) return compareBytes(left.celValue, right.celValue) === 0;
  const { name, kind, traits } = left.celType;
  if (name !== right.celType.name) return false;
  if (kind === "struct") return equalMaps(left.celValue as Fields, right.celValue as Fields);
  return traits?.equals ? traits.equals(left.celValue, right.celValue) : left.celValue === right.celValue;
}

export function equal(left: Value, right: Value): boolean {
  if (typeof left === "string") {
    spend(1 + left.length / 64);
    return left === right;
  }
  spend(1);
  if (typeof left === "boolean" || left === null) return left === right;
  if (typeof left === "number" && typeof right === "number") return left === right;
  if (isList(left)) {
    return isList(right) && left.length === right.length && left.every((item, at) => equalIfAny(item, right[at]));
  }
  if (isMap(left)) return isMap(right) && equalMaps(left, right);
  const numeric = compareNumbers(left, right);
  if (numeric !== undefined) return numeric === 0;
  return left instanceof Boxed && right instanceof Boxed && equalBoxes(left, right);
}

export function includes(list: readonly Value[], wanted: Value): boolean {
  if (typeof wanted !== "string") return list.some((item) => equal(wanted, item));
  spend(list.length * (1 / 8 + wanted.length / 512));
  return list.includes(wanted);
}
