// A value as `%s` shows it.
import { isUtf8 } from "node:buffer";
import { spend } from "../budget.ts";
import { BYTES, DURATION, TIMESTAMP, TYPE } from "../types.ts";
import { wholeIn } from "./compare.ts";
import { entriesOf, isMap } from "./maps.ts";
import { doubleText, fixedText } from "./number-text.ts";
import { compareText, escapeOf, spendOnText } from "./text.ts";
import { durationText, timestampText } from "./time.ts";
import { CelError, doubleIn, holds, isList, typeOf, type Value } from "./value.ts";

const STEPS_FOR_AN_ITEM = 10;
const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]|["\\]/gu;

function escapeCode(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x80 ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return `\\${letter}${code.toString(16).padStart(width, "0")}`;
}

function quoted(text: string): string {
  spend(4 * text.length);
  return `"${text.replace(UNPRINTABLE, (character) => escapeOf(character) ?? escapeCode(character))}"`;
}

/** Inside a list or map, a value is spelt much as a literal. */
function displayItem(value: Value): string | CelError {
  spend(STEPS_FOR_AN_ITEM);
  const number = doubleIn(value);
  if (number !== undefined) return Number.isFinite(number) ? fixedText(number, 6) : `"${doubleText(number)}"`;
  const text = display(value);
  if (text instanceof CelError) return text;
  if (typeof value === "string") return quoted(text);
  if (holds(BYTES, value)) return `b${quoted(text)}`;
  if (holds(TIMESTAMP, value)) return `timestamp("${text}")`;
  return holds(DURATION, value) ? `duration("${text}")` : text;
}

const isPlainKey = (key: Value) => typeof key === "string" || typeof key === "boolean" || wholeIn(key) !== undefined;

function displayAll(values: readonly Value[]): string[] | CelError {
  const texts = values.map(displayItem);
  const failure = texts.find((text) => text instanceof CelError);
  for (const text of texts) if (typeof text === "string") spendOnText(text.length);
  return failure ?? (texts as string[]);
}

export function display(value: Value): string | CelError {
  if (typeof value === "string") return value;
  if (typeof value === "boolean" || value === null) return String(value);
  if (isList(value)) {
    const items = displayAll(value);
    return items instanceof CelError ? items : `[${items.join(", ")}]`;
  }
  if (isMap(value)) {
    const entries = entriesOf(value);
    if (!entries.every(([key]) => isPlainKey(key))) return new CelError("a map with such keys has no text");
    const parts = displayAll(entries.flat());
    if (parts instanceof CelError) return parts;
    const pairs = parts.flatMap((key, at) => (at % 2 === 0 ? [{ key, text: `${key}:${parts[at + 1]}` }] : []));
    pairs.sort((left, right) => compareText(left.key, right.key));
    return `{${pairs.map(({ text }) => text).join(", ")}}`;
  }
  if (holds(BYTES, value) && isUtf8(value.celValue)) return value.celValue.toString();
  if (holds(TIMESTAMP, value)) return timestampText(value.celValue);
  if (holds(DURATION, value)) return durationText(value.celValue);
  if (holds(TYPE, value)) return value.celValue.name;
  const number = doubleIn(value);
  if (number !== undefined) return doubleText(number);
  return wholeIn(value)?.toString() ?? new CelError(`this value of type ${typeOf(value).name} has no text`);
}
