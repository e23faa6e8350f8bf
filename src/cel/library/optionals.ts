import { spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import { BOOL, DURATION, listOf, OPTIONAL, optionalOf, TIMESTAMP, UINT } from "../types.ts";
import { SECOND } from "../values/time.ts";
import { CelError, doubleIn, holds, noOverload, structOf, type Value } from "../values/value.ts";
import { A, costSize, inPlace } from "./operators.ts";

const MAYBE = optionalOf(A);
const YEAR_ONE = -62_135_596_800n * SECOND;

function isZero(value: Value): boolean {
  if (holds(UINT, value) || holds(DURATION, value)) return value.celValue === 0n;
  if (holds(TIMESTAMP, value)) return value.celValue.nanos === YEAR_ONE;
  if (holds(OPTIONAL, value)) return false;
  return (
    value === null ||
    value === false ||
    value === 0 ||
    doubleIn(value) === 0 ||
    costSize(structOf(value)?.fields ?? value) === 0
  );
}

function unwrap(list: readonly Value[]): Value[] | CelError {
  spend(list.length);
  const held: Value[] = [];
  for (const item of list) {
    if (!holds(OPTIONAL, item)) return noOverload("optional.unwrap", item);
    if (item.celValue !== undefined) held.push(item.celValue);
  }
  return held;
}

export const OPTIONALS: Library = {
  overloads: [
    fn("optional.of", [A], MAYBE, (value) => value),
    fn("optional.ofNonZeroValue", [A], MAYBE, (value) => (isZero(value) ? undefined : value)),
    fn("optional.none", [], MAYBE, () => undefined),
    fn("optional.unwrap", [listOf(MAYBE)], listOf(A), unwrap),
    method("unwrapOpt", [listOf(MAYBE)], listOf(A), unwrap),
    method("hasValue", [MAYBE], BOOL, (held) => held !== undefined),
    method("value", [MAYBE], A, (held) => (held === undefined ? new CelError("the optional has no value") : held)),
    { ...inPlace("or", [MAYBE, MAYBE], MAYBE), isMethod: true },
    { ...inPlace("orValue", [MAYBE, A], A), isMethod: true },
    method("first", [listOf(A)], MAYBE, (list) => list[0]),
    method("last", [listOf(A)], MAYBE, (list) => list.at(-1)),
  ],
};
