import { spend } from "../budget.ts";
import { fn, type Library, method, type Overload } from "../overload.ts";
import { BOOL, BYTES, DOUBLE, DURATION, INT, LIST, listOf, type Type, UINT } from "../types.ts";
import { compare, equal, includes } from "../values/compare.ts";
import { fits } from "../values/crossing.ts";
import { entriesOf, isMap } from "../values/maps.ts";
import {
  Boxed,
  CelError,
  double,
  holds,
  type Int,
  isList,
  noOverload,
  type Outcome,
  typeOf,
  type Value,
} from "../values/value.ts";
import { add } from "./arithmetic.ts";
import { A, ORDERED } from "./operators.ts";

type List = readonly Value[];

const ITEMS = listOf(A);
/** A call, and the list that it makes. */
const NEW_LIST_COST = 11;
const ZEROS: [Type, Value][] = [
  [INT, 0],
  [UINT, new Boxed(UINT, 0n)],
  [DOUBLE, double(0)],
  [DURATION, new Boxed(DURATION, 0n)],
];

function traversalCost(value: Value): number {
  spend(1);
  if (typeof value === "string") return Math.floor(value.length * 0.1);
  if (holds(BYTES, value)) return Math.floor(value.celValue.length * 0.1);
  if (isMap(value)) return traversalCost(entriesOf(value));
  return isList(value) ? value.reduce<number>((sum, item) => sum + traversalCost(item), 0) : 1;
}

const isOrdered = (value: Value) => ORDERED.some((type) => fits(type, value));

/** As in the API server, a pair that cannot be compared counts as being in order. */
function isSorted(list: List): boolean | CelError {
  for (const [at, item] of list.entries()) {
    if (!isOrdered(item)) return noOverload("isSorted", item);
    if (at > 0 && compare("isSorted", list[at - 1] ?? null, item) === 1) return false;
  }
  return true;
}

function extreme(name: string, list: List, beaten: number): Outcome {
  const unordered = list.find((item) => !isOrdered(item));
  if (unordered !== undefined) return noOverload(name, unordered);
  if (list.length === 0) return new CelError(`an empty list has no ${name}`);
  return list.reduce((best, item) => (compare(name, best, item) === beaten ? item : best));
}

export function sortByKeys(list: List, keys: List): List | CelError {
  const [first = 0] = keys;
  if (!isOrdered(first) || keys.some((key) => typeOf(key).name !== typeOf(first).name)) {
    return new CelError("a list can be sorted only by values of one type that has an order");
  }
  spend(4 * keys.length * Math.log2(keys.length + 1));
  const order = (left: number, right: number) => Number(compare("sort", keys[left] ?? null, keys[right] ?? null));
  return [...keys.keys()].sort(order).map((at) => list[at] ?? null);
}

export function sortCost(list: List): number {
  const isText = typeof list[0] === "string" || holds(BYTES, list[0]);
  return NEW_LIST_COST + Math.floor(list.length ** 2 * (isText ? 2.1 : 2));
}

function slice(list: List, start: Int, end: Int): List | CelError {
  if (start < 0 || start > end || end > list.length) return new CelError("the slice lies outside the list");
  return list.slice(Number(start), Number(end));
}

function flatten(list: List, depth: Int = 1): List | CelError {
  if (depth < 0) return new CelError("the depth to flatten must not be negative");
  const flat: Value[] = [];
  const gather = (items: List, left: number) => {
    spend(items.length);
    for (const item of items) {
      if (left > 0 && isList(item)) gather(item, left - 1);
      else flat.push(item);
    }
  };
  gather(list, Number(depth));
  return flat;
}

function distinct(list: List): List {
  const kept: Value[] = [];
  for (const item of list) if (!includes(kept, item)) kept.push(item);
  return kept;
}

function range(count: Int): List {
  const length = Math.max(Number(count), 0);
  spend(2 * length);
  return Array.from({ length }, (_, at) => at);
}

const containsAll = (list: List, wanted: List) => wanted.every((item) => includes(list, item));

const TRAVERSES = { cost: (list: List) => traversalCost(list) };
const MAKES_LIST = { cost: () => NEW_LIST_COST, resultCost: (list: List) => list.length };
const FLATTENS = { cost: (list: List, depth: Int = 1) => NEW_LIST_COST + list.length * Math.max(Number(depth), 0) };
const pairs = (times: number) => ({ cost: (left: List, right: List) => 1 + times * left.length * right.length });

const forOrdered = (type: Type): Overload[] => [
  method("isSorted", [listOf(type)], BOOL, isSorted, TRAVERSES),
  method("sort", [listOf(type)], listOf(type), (list) => sortByKeys(list, list), {
    cost: sortCost,
    costsIfResolved: true,
  }),
  { ...method("min", [listOf(type)], A, (list) => extreme("min", list, 1), TRAVERSES), result: type, givesValue: true },
  {
    ...method("max", [listOf(type)], A, (list) => extreme("max", list, -1), TRAVERSES),
    result: type,
    givesValue: true,
  },
];

export const LISTS: Library = {
  overloads: [
    ...ORDERED.flatMap(forOrdered),
    ...ZEROS.map(([type, zero]) => ({
      ...method("sum", [listOf(type)], A, (list) => list.reduce<Outcome>(add, zero), TRAVERSES),
      result: type,
      givesValue: true,
    })),
    method("indexOf", [ITEMS, A], INT, (list, wanted) => list.findIndex((item) => equal(item, wanted)), TRAVERSES),
    method(
      "lastIndexOf",
      [ITEMS, A],
      INT,
      (list, wanted) => list.findLastIndex((item) => equal(item, wanted)),
      TRAVERSES,
    ),
    method("slice", [ITEMS, INT, INT], ITEMS, slice, MAKES_LIST),
    method("reverse", [ITEMS], ITEMS, (list) => list.toReversed(), MAKES_LIST),
    method("distinct", [ITEMS], ITEMS, distinct, { cost: sortCost }),
    { ...method("flatten", [listOf(ITEMS)], ITEMS, flatten, FLATTENS), guards: [LIST] },
    method("flatten", [LIST, INT], LIST, flatten, FLATTENS),
    fn("lists.range", [INT], listOf(INT), range, {
      cost: (count) => NEW_LIST_COST + Math.max(Number(count), 0),
    }),
    fn("sets.contains", [ITEMS, ITEMS], BOOL, containsAll, pairs(1)),
    fn("sets.equivalent", [ITEMS, ITEMS], BOOL, (a, b) => containsAll(a, b) && containsAll(b, a), pairs(2)),
    fn("sets.intersects", [ITEMS, ITEMS], BOOL, (a, b) => a.some((item) => includes(b, item)), pairs(1)),
  ],
};
