// What the types that are read from a text have in common.
import { LRUCache } from "lru-cache";
import { spend } from "../budget.ts";
import { method, type Overload } from "../overload.ts";
import { BOOL, INT, type Type } from "../types.ts";
import { CelError } from "../values/value.ts";

const STEPS_TO_PARSE = 40;
const LONGEST_KEPT = 64;

/** `read` gives `undefined` for a bad text. Short texts such as `100m` recur, so their values are kept. */
export function parser<T extends object>(what: string, read: (text: string) => T | undefined) {
  const failure = new CelError(`the text is no ${what}`);
  const kept = new LRUCache<string, T | CelError>({ max: 500 });
  function parse(text: string): T | CelError {
    spend(STEPS_TO_PARSE + 4 * text.length);
    if (text.length > LONGEST_KEPT) return read(text) ?? failure;
    let value = kept.get(text);
    if (!value) {
      // A slice of a request's body would keep all of that alive.
      const copy = structuredClone(text);
      kept.set(copy, (value = read(copy) ?? failure));
    }
    return value;
  }
  return { parse, accepts: (text: string) => parse(text) !== failure };
}

/** `order` gives -1, 0 or 1. */
export function comparisons<T>(type: Type<T>, order: (left: T, right: T) => number): Overload[] {
  return [
    method("compareTo", [type, type], INT, order),
    method("isLessThan", [type, type], BOOL, (left: T, right: T) => order(left, right) < 0),
    method("isGreaterThan", [type, type], BOOL, (left: T, right: T) => order(left, right) > 0),
  ];
}
