// JSON is a CEL value as it stands. A safe integer or a bigint is an int, and any other number is a double.
import { Boxed, type Fields, type Int, type MapValue, NotJson, type Value } from "../model.ts";
import { BOOL, DOUBLE, INT, LIST, MAP, NULL, OPTIONAL, STRING, type Type, typeText, TYPE, UINT } from "../types.ts";

export { Boxed, type Fields, type Int, type MapValue, NotJson, type Value };
export type Outcome = Value | CelError;

/** A failed evaluation. It is returned, never thrown, so `||` and its kin can drop it at no cost. */
export class CelError extends NotJson {
  readonly message: string;
  /** Whether a limit on cost stopped the evaluation. */
  readonly overrun: boolean;

  constructor(message: string, overrun = false) {
    super();
    this.message = message;
    this.overrun = overrun;
  }
}

export const isList = (value: unknown): value is readonly Value[] => Array.isArray(value);
export const isInt = (value: unknown): value is Int => Number.isSafeInteger(value) || typeof value === "bigint";

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof NotJson);
}

export function holds<T>(type: Type<T>, value: unknown): value is Boxed<T> {
  return value instanceof Boxed && value.celType.name === type.name;
}

/** The number in a double, or `undefined` for any other value. */
export function doubleIn(value: unknown): number | undefined {
  if (typeof value === "number") return Number.isSafeInteger(value) ? undefined : value;
  return holds(DOUBLE, value) ? value.celValue : undefined;
}

/** A whole double is boxed, or it would pass for an int. */
export const double = (value: number): Value => (Number.isSafeInteger(value) ? new Boxed(DOUBLE, value) : value);

export const INT_OVERFLOW = new CelError("the result does not fit in an int");
export const UINT_OVERFLOW = new CelError("the result does not fit in a uint");

export function int(value: bigint): Int | CelError {
  const small = Number(value);
  if (Number.isSafeInteger(small)) return small;
  return BigInt.asIntN(64, value) === value ? value : INT_OVERFLOW;
}

export const inUintRange = (value: bigint) => (BigInt.asUintN(64, value) === value ? value : UINT_OVERFLOW);
export const uint = (value: bigint) => box(UINT, inUintRange(value));

export function box<T>(type: Type<T>, held: T | CelError): Boxed<T> | CelError {
  return held instanceof CelError ? held : new Boxed(type, held);
}

export const NONE = new Boxed(OPTIONAL, undefined);
export const optional = (held: Outcome | undefined): Outcome => (held === undefined ? NONE : box(OPTIONAL, held));
export const typeValue = (type: Type): Value => new Boxed(TYPE, type);

export function typeOf(value: Value): Type {
  if (typeof value === "string") return STRING;
  if (typeof value === "boolean") return BOOL;
  if (isInt(value)) return INT;
  if (typeof value === "number") return DOUBLE;
  if (value === null) return NULL;
  if (value instanceof Boxed) return value.celType;
  return isList(value) ? LIST : MAP;
}

/** The type's name and the fields of what a literal such as `Object.spec{…}` made. */
export function structOf(value: unknown): { name: string; fields: Fields } | undefined {
  if (!(value instanceof Boxed) || value.celType.kind !== "struct") return undefined;
  return { name: value.celType.name, fields: value.celValue as Fields };
}

export const noOverloadText = (name: string, types: readonly Type[]) =>
  `no matching overload: ${name} does not apply to (${types.map(typeText).join(", ")})`;

/** The first error among the operands, or else the error that their types are wrong. */
export function noOverload(name: string, ...operands: Outcome[]): CelError {
  const failed = operands.find((operand) => operand instanceof CelError);
  return failed ?? new CelError(noOverloadText(name, (operands as Value[]).map(typeOf)));
}
