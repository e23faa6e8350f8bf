import { isUtf8 } from "node:buffer";
import { scanCost, spend } from "../budget.ts";
import { fn, type Library, type Overload } from "../overload.ts";
import { BOOL, BYTES, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP, type Type, typeType, UINT } from "../types.ts";
import { doubleText, parseDouble } from "../values/number-text.ts";
import { spendOnText } from "../values/text.ts";
import {
  durationText,
  epochSeconds,
  parseDuration,
  parseTimestamp,
  SECOND,
  timestamp,
  timestampText,
} from "../values/time.ts";
import { CelError, int, INT_OVERFLOW, inUintRange, typeOf, UINT_OVERFLOW } from "../values/value.ts";
import { A } from "./operators.ts";

const NOT_WHOLE = new CelError("the text is no whole number that fits the type");
const BOOLS = new Map([
  ...["1", "t", "T", "true", "TRUE", "True"].map((text) => [text, true] as const),
  ...["0", "f", "F", "false", "FALSE", "False"].map((text) => [text, false] as const),
]);

/** The API server charges 1 for parsing a text of any length. */
function parsing<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    spend(10 + text.length);
    return parse(text);
  };
}

function parseWhole<T>(syntax: RegExp, narrow: (value: bigint) => T): (text: string) => T | CelError {
  return parsing((text) => (syntax.test(text) ? narrow(BigInt(text)) : NOT_WHOLE));
}

function encode(text: string): Buffer {
  spendOnText(text.length);
  return Buffer.from(text);
}

function decode(bytes: Buffer): string | CelError {
  spendOnText(bytes.length);
  return isUtf8(bytes) ? bytes.toString() : new CelError("the bytes are not UTF-8");
}

const byLength = { cost: ({ length }: { length: number }) => scanCost(length), costsIfResolved: true };
const identity = (name: string, type: Type) => fn(name, [type], type, (value) => value);

const conversions: Overload[] = [
  ...[INT, UINT, DOUBLE, STRING, BYTES, BOOL].map((type) => identity(type.name, type)),
  identity("timestamp", TIMESTAMP),
  identity("duration", DURATION),
  fn("dyn", [A], DYN, (value) => value),
  fn("type", [A], typeType(A), typeOf),
  fn("int", [UINT], INT, int),
  fn("int", [DOUBLE], INT, (value) => (Math.abs(value) < 2 ** 63 ? int(BigInt(Math.trunc(value))) : INT_OVERFLOW)),
  fn("int", [STRING], INT, parseWhole(/^[+-]?0*\d{1,19}$/, int)),
  fn("int", [TIMESTAMP], INT, ({ nanos }) => epochSeconds(nanos)),
  fn("int", [DURATION], INT, int),
  fn("uint", [INT], UINT, (value) => inUintRange(BigInt(value))),
  fn("uint", [DOUBLE], UINT, (value) => (value >= 0 && value < 2 ** 64 ? BigInt(Math.trunc(value)) : UINT_OVERFLOW)),
  fn("uint", [STRING], UINT, parseWhole(/^0*\d{1,20}$/, inUintRange)),
  fn("double", [INT], DOUBLE, (value) => Number(value) + 0),
  fn("double", [UINT], DOUBLE, (value) => Number(value)),
  fn("double", [STRING], DOUBLE, parsing(parseDouble)),
  ...[INT, UINT, BOOL].map((type: Type) => fn("string", [type], STRING, (value) => String(value))),
  fn("string", [DOUBLE], STRING, doubleText),
  fn("string", [BYTES], STRING, decode, byLength),
  fn("string", [TIMESTAMP], STRING, timestampText),
  fn("string", [DURATION], STRING, durationText),
  fn("bytes", [STRING], BYTES, encode, byLength),
  fn("bool", [STRING], BOOL, (text) => BOOLS.get(text) ?? new CelError("the text is neither true nor false")),
  fn("timestamp", [STRING], TIMESTAMP, parsing(parseTimestamp)),
  fn("timestamp", [INT], TIMESTAMP, (seconds) => timestamp(BigInt(seconds) * SECOND)),
  fn("duration", [STRING], DURATION, parseDuration),
];

export const CONVERSIONS: Library = { overloads: conversions.map((overload) => ({ ...overload, folds: true })) };
