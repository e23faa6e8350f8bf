import { spend } from "../budget.ts";
import { negate } from "../library/arithmetic.ts";
import { NUMBERS } from "../library/operators.ts";
import { fn, type Library, type Overload } from "../overload.ts";
import { BOOL, DOUBLE, DYN, INT, listOf, type Type, UINT } from "../types.ts";
import { compare } from "../values/compare.ts";
import { fits } from "../values/crossing.ts";
import { CelError, type Int, int, isList, noOverload, type Outcome, type Value } from "../values/value.ts";

function extremes(name: string, beaten: number): Overload[] {
  function run(...given: Outcome[]): Outcome {
    const [first] = given;
    const numbers = given.length === 1 && isList(first) ? first : given;
    spend(8 * numbers.length);
    let best: Outcome | undefined;
    for (const number of numbers) {
      if (!NUMBERS.some((type) => fits(type, number))) return noOverload(name, number);
      const order = best === undefined ? beaten : compare(name, best, number);
      if (order instanceof CelError) return order;
      if (order === beaten) best = number;
    }
    return best ?? new CelError(`${name} needs at least one number`);
  }
  const of = (parameters: Type[], result: Type): Overload => ({
    ...fn(name, parameters, DYN, run as (...given: unknown[]) => Value),
    result,
    unguarded: true,
  });
  return NUMBERS.flatMap((type) => [
    of([type], type),
    of([listOf(type)], type),
    ...NUMBERS.map((other) => of([type, other], type === other ? type : DYN)),
  ]);
}

/** Halves go away from zero. */
const round = (value: number) => Math.sign(value) * Math.round(Math.abs(value));

function roundTo(value: Int, places: Int): number {
  const factor = Number(`1e${Math.abs(Number(places))}`);
  return places < 0 ? round(Number(value) / factor) * factor : round(Number(value) * factor) / factor;
}

const signed = (bits: bigint) => int(BigInt.asIntN(64, bits));
const unsigned = (value: Int) => BigInt.asUintN(64, BigInt(value));

const bitwise = (name: string, run: (left: bigint, right: bigint) => bigint) => [
  fn(name, [INT, INT], INT, (left, right) => signed(run(BigInt(left), BigInt(right)))),
  fn(name, [UINT, UINT], UINT, run),
];

function shifts(name: string, run: (bits: bigint, count: bigint) => bigint): Overload[] {
  const negative = new CelError(`${name} cannot shift by a negative count`);
  const shift = (value: Int, count: Int) => run(unsigned(value), BigInt(count > 64 ? 64 : count));
  return [
    fn(name, [INT, INT], INT, (value, count) => (count < 0 ? negative : signed(shift(value, count)))),
    fn(name, [UINT, INT], UINT, (value, count) => (count < 0 ? negative : unsigned(shift(value, count)))),
  ];
}

const ROUNDINGS = { ceil: Math.ceil, floor: Math.floor, trunc: Math.trunc, round, abs: Math.abs, sign: Math.sign };

/** `math.*`, and `math.round(x, places)` as Kyverno adds it. */
export const MATH: Library = {
  macros: ["math.greatest", "math.least"],
  overloads: [
    ...extremes("math.greatest", -1),
    ...extremes("math.least", 1),
    ...Object.entries(ROUNDINGS).map(([name, run]) => fn(`math.${name}`, [DOUBLE], DOUBLE, run)),
    fn("math.round", [DOUBLE, INT], DOUBLE, roundTo),
    fn("math.round", [INT, INT], DOUBLE, roundTo),
    fn("math.abs", [INT], INT, (value) => (value < 0 ? (negate(value) as Int | CelError) : value)),
    fn("math.abs", [UINT], UINT, (value) => value),
    fn("math.sign", [INT], INT, (value) => Math.sign(Number(value))),
    fn("math.sign", [UINT], UINT, (value) => BigInt(value > 0n)),
    ...NUMBERS.map((type) => fn("math.sqrt", [type], DOUBLE, (value) => Math.sqrt(Number(value)))),
    fn("math.isNaN", [DOUBLE], BOOL, Number.isNaN),
    fn("math.isFinite", [DOUBLE], BOOL, Number.isFinite),
    fn("math.isInf", [DOUBLE], BOOL, (value) => Math.abs(value) === Infinity),
    ...bitwise("math.bitAnd", (left, right) => left & right),
    ...bitwise("math.bitOr", (left, right) => left | right),
    ...bitwise("math.bitXor", (left, right) => left ^ right),
    fn("math.bitNot", [INT], INT, (value) => signed(~BigInt(value))),
    fn("math.bitNot", [UINT], UINT, (value) => unsigned(~value)),
    ...shifts("math.bitShiftLeft", (bits, count) => bits << count),
    ...shifts("math.bitShiftRight", (bits, count) => bits >> count),
  ],
};
