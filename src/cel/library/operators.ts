import { scanCost } from "../budget.ts";
import type { Library, Overload } from "../overload.ts";
import {
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  INT,
  listOf,
  mapOf,
  OPTIONAL,
  STRING,
  TIMESTAMP,
  type Type,
  typeParameter,
  UINT,
} from "../types.ts";
import { compare, equal, includes } from "../values/compare.ts";
import { isMap, keysOf, lookUp } from "../values/maps.ts";
import { codePoints } from "../values/text.ts";
import { CelError, holds, isList, noOverload, type Outcome } from "../values/value.ts";
import { add, divide, multiply, negate, remainder, subtract } from "./arithmetic.ts";

export const A = typeParameter("A");
export const B = typeParameter("B");
export const NUMBERS: readonly Type[] = [INT, UINT, DOUBLE];
export const ORDERED: readonly Type[] = [...NUMBERS, BOOL, DURATION, TIMESTAMP, STRING, BYTES];

type Run = (left: Outcome, right: Outcome) => Outcome;

/** The size by which the API server charges for a value. */
export function costSize(value: Outcome | undefined): number {
  if (typeof value === "string" || isList(value)) return value.length;
  if (typeof value !== "object") return 1;
  if (isMap(value)) return keysOf(value).length;
  if (holds(BYTES, value)) return value.celValue.length;
  return holds(OPTIONAL, value) ? costSize(value.celValue) : 1;
}

export const comparisonCost = (left: Outcome, right: Outcome) => scanCost(Math.min(costSize(left), costSize(right)));

export function equals(left: Outcome, right: Outcome): Outcome {
  if (typeof left === typeof right && typeof left !== "object") return left === right;
  if (left instanceof CelError) return left;
  return right instanceof CelError ? right : equal(left, right);
}

export function isIn(wanted: Outcome, container: Outcome): Outcome {
  if (wanted instanceof CelError) return wanted;
  if (isList(container)) return includes(container, wanted);
  return isMap(container) ? lookUp(container, wanted) !== undefined : noOverload("in", wanted, container);
}

function size(value: Outcome): Outcome {
  if (isList(value)) return value.length;
  if (typeof value === "string") return codePoints(value).length;
  return isMap(value) || holds(BYTES, value) ? costSize(value) : noOverload("size", value);
}

/** One of the signatures of a function that sorts out its operands' types itself. */
export function signature(
  name: string,
  parameters: Type[],
  result: Type,
  run: Run,
  cost?: (left: Outcome, right: Outcome) => number,
): Overload {
  const priced = cost && { cost, costsIfResolved: true };
  return { name, isMethod: false, parameters, result, run: run as Overload["run"], unguarded: true, ...priced };
}

function ordering(name: string, accepts: (order: number) => boolean): Overload[] {
  const run: Run = (left, right) => {
    const isPlain = typeof left === "number" && typeof right === "number" && !Number.isNaN(left - right);
    const order = isPlain ? left - right : compare(name, left, right);
    return typeof order === "number" ? accepts(order) : order;
  };
  return [...new Set([BOOL, ...ORDERED])].flatMap((left) =>
    (NUMBERS.includes(left) ? NUMBERS : [left]).map((right) =>
      signature(name, [left, right], BOOL, run, left === STRING || left === BYTES ? comparisonCost : undefined),
    ),
  );
}

const closed = (name: string, types: readonly Type[], run: Run) =>
  types.map((type) => signature(name, [type, type], type, run));
const joinCost = (left: Outcome, right: Outcome) => scanCost(costSize(left) + costSize(right));
const sizes = [STRING, BYTES, listOf(A), mapOf(A, B)].map((type) => signature("size", [type], INT, size));

/** For an operator that generate/operators.ts always writes out in place. */
export const inPlace = (name: string, parameters: Type[], result: Type) =>
  signature(name, parameters, result, () => noOverload(name));

/** Order counts: a type that is still open, as in `[].map(x, x * y)`, is settled by the first signature that fits. */
export const OPERATORS: Library = {
  overloads: [
    inPlace("!", [BOOL], BOOL),
    inPlace("==", [A, A], BOOL),
    inPlace("!=", [A, A], BOOL),
    ...ordering("<", (order) => order < 0),
    ...ordering("<=", (order) => order <= 0),
    ...ordering(">", (order) => order > 0),
    ...ordering(">=", (order) => order >= 0),
    ...[BYTES, STRING].map((type) => signature("+", [type, type], type, add, joinCost)),
    ...closed("+", [...NUMBERS, DURATION, listOf(A)], add),
    signature("+", [TIMESTAMP, DURATION], TIMESTAMP, add),
    signature("+", [DURATION, TIMESTAMP], TIMESTAMP, add),
    ...closed("-", [DOUBLE, DURATION, INT, UINT], subtract),
    signature("-", [TIMESTAMP, DURATION], TIMESTAMP, subtract),
    signature("-", [TIMESTAMP, TIMESTAMP], DURATION, subtract),
    ...[DOUBLE, INT].map((type) => signature("-", [type], type, negate)),
    ...closed("*", [DOUBLE, INT, UINT], multiply),
    ...closed("/", [DOUBLE, INT, UINT], divide),
    ...closed("%", [INT, UINT], remainder),
    signature("in", [A, listOf(A)], BOOL, isIn, (_, list) => costSize(list)),
    signature("in", [A, mapOf(A, B)], BOOL, isIn),
    ...sizes,
    ...sizes.map((overload) => ({ ...overload, isMethod: true })),
  ],
};
