// `"%d of %s".format([…])`. The API server writes `%f` and `%e` as for an American reader.
import { spend } from "../budget.ts";
import { type Library, method, type Operand } from "../overload.ts";
import { BOOL, BYTES, DOUBLE, DYN, INT, LIST, STRING, type Type, typeText, UINT } from "../types.ts";
import { wholeIn } from "../values/compare.ts";
import { display } from "../values/display.ts";
import { exponentText, fixedText, MOST_PLACES } from "../values/number-text.ts";
import { spendOnText } from "../values/text.ts";
import { CelError, doubleIn, holds, typeOf, type Value } from "../values/value.ts";
import { SCANS } from "./strings.ts";

interface Verb {
  /** Without this, any type that has a text. */
  readonly takes?: readonly Type[];
  write(value: Value, precision: number): string | CelError;
}

interface Clause extends Verb {
  readonly sign: string;
  readonly precision: number;
}

const STEPS_FOR_A_CLAUSE = 30;
const NOT_FINITE = new Set<Value>(["NaN", "Infinity", "-Infinity"]);

const superscript = (digits: string) => digits.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹".charAt(Number(digit)));

function onDouble(value: Value, write: (size: number) => string): string | CelError {
  const number = NOT_FINITE.has(value) ? Number(value) : doubleIn(value);
  if (number === undefined) return new CelError("a string cannot be formatted as a number");
  if (Number.isNaN(number)) return "NaN";
  return (number < 0 ? "-" : "") + (Number.isFinite(number) ? write(Math.abs(number)) : "∞");
}

function grouped(size: number, places: number): string {
  return fixedText(size, places).replace(/^\d+/, (whole) => BigInt(whole).toLocaleString("en-US"));
}

function scientific(size: number): string {
  const [digits, exponent = ""] = exponentText(size, 6).split("e");
  const power = superscript(exponent.slice(1).padStart(2, "0"));
  return `${digits}×10${exponent.startsWith("-") ? "⁻" : ""}${power}`;
}

/** The precision of `%e` sets a width. */
function padded(value: Value, width: number): string | CelError {
  const text = onDouble(value, scientific);
  return text instanceof CelError ? text : text.padStart(width);
}

const inBase = (base: number) => (value: Value) => (wholeIn(value) ?? Number(value)).toString(base);

function hexadecimal(value: Value): string {
  if (typeof value === "string") return Buffer.from(value).toString("hex");
  return holds(BYTES, value) ? value.celValue.toString("hex") : inBase(16)(value);
}

const VERBS = new Map<string, Verb>([
  ["s", { write: display }],
  ["d", { takes: [INT, UINT], write: inBase(10) }],
  ["o", { takes: [INT, UINT], write: inBase(8) }],
  ["b", { takes: [INT, UINT, BOOL], write: inBase(2) }],
  ["x", { takes: [INT, UINT, STRING, BYTES], write: hexadecimal }],
  ["X", { takes: [INT, UINT, STRING, BYTES], write: (value) => hexadecimal(value).toUpperCase() }],
  ["f", { takes: [DOUBLE, STRING], write: (value, places) => onDouble(value, (size) => grouped(size, places)) }],
  ["e", { takes: [DOUBLE, STRING], write: padded }],
]);

function piecesOf(template: string): (string | Clause)[] | CelError {
  const pieces: (string | Clause)[] = [];
  for (const [text, digits = "6", sign] of template.matchAll(/[^%]+|%%|%(?:\.(\d+))?([^]?)/g)) {
    spend(STEPS_FOR_A_CLAUSE);
    const verb = VERBS.get(sign ?? "");
    const precision = Number(digits);
    if (sign === undefined) pieces.push(text === "%%" ? "%" : text);
    else if (!verb) return new CelError("a % in the format must be followed by one of s d f e b o x X %");
    else if (precision > MOST_PLACES) return new CelError(`a precision in the format is at most ${MOST_PLACES}`);
    else pieces.push({ ...verb, sign, precision });
  }
  return pieces;
}

function misfit({ sign, takes }: Clause, type: Type): string | undefined {
  const hasText = (type.kind !== "opaque" && type.kind !== "struct") || type.name.startsWith("google.protobuf.");
  const fits = takes ? takes.some(({ name }) => name === type.name) : hasText;
  return fits || typeText(type) === DYN.name ? undefined : `%${sign} cannot format a value of type ${typeText(type)}`;
}

function format(template: string, values: readonly Value[]): string | CelError {
  const pieces = piecesOf(template);
  if (pieces instanceof CelError) return pieces;
  let text = "";
  let used = 0;
  for (const piece of pieces) {
    const value = typeof piece === "string" ? piece : values[used++];
    if (value === undefined) return new CelError("the format has more clauses than there are values");
    const fault = typeof piece === "string" ? undefined : misfit(piece, typeOf(value));
    if (fault) return new CelError(fault);
    const written = typeof piece === "string" ? piece : piece.write(value, piece.precision);
    if (written instanceof CelError) return written;
    spendOnText(written.length);
    text += written;
  }
  return text;
}

function check([template, values]: readonly Operand[]): string | undefined {
  if (template?.kind !== "literal" || typeof template.value !== "string" || values?.kind !== "list") return undefined;
  const pieces = piecesOf(template.value);
  if (pieces instanceof CelError) return pieces.message;
  const clauses = pieces.filter((piece) => typeof piece !== "string");
  const { items = [] } = values;
  if (clauses.length !== items.length) return `the format takes ${clauses.length} values, not ${items.length}`;
  return clauses.map((clause, at) => misfit(clause, items[at]?.value.type ?? DYN)).find(Boolean);
}

export const FORMATTING: Library = {
  overloads: [method("format", [STRING, LIST], STRING, format, { ...SCANS, check })],
};
