import { scanCost, spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import { BOOL, INT, listOf, STRING } from "../types.ts";
import { codePoints, escapeOf, spendOnText } from "../values/text.ts";
import { CelError, type Int, noOverload, type Value } from "../values/value.ts";

const OUT_OF_RANGE = new CelError("the index lies outside the string");
const NOT_ASCII = /[\u0080-\uffff]/;
const SPACE = /\p{White_Space}/u;

const together = (points: string | string[]) => (typeof points === "string" ? points : points.join(""));

function substring(text: string, start: Int, end?: Int): string | CelError {
  const points = codePoints(text);
  const stop = end ?? points.length;
  if (start < 0 || start > stop || stop > points.length) return OUT_OF_RANGE;
  return together(points.slice(Number(start), Number(stop)));
}

function charAt(text: string, at: Int): string | CelError {
  const points = codePoints(text);
  return at < 0 || at > points.length ? OUT_OF_RANGE : (points[Number(at)] ?? "");
}

function search(text: string, part: string, from: Int, direction: "indexOf" | "lastIndexOf"): Int | CelError {
  if (part === "") return from;
  if (from < 0) return OUT_OF_RANGE;
  const points = codePoints(text);
  if (from >= points.length) return -1;
  spend((text.length * part.length) / 256);
  const found = text[direction](part, together(points.slice(0, Number(from))).length);
  return found < 0 ? found : codePoints(text.slice(0, found)).length;
}

function lastIndexOf(text: string, part: string): Int | CelError {
  const { length } = codePoints(text);
  return search(text, part, part === "" ? length : Math.max(length - 1, 0), "lastIndexOf");
}

/** A negative limit is none. The last part keeps the rest of the text. */
function split(text: string, separator: string, limit: Int = -1): string[] {
  if (limit === 0) return [];
  const parts = separator === "" ? Array.from(text) : text.split(separator);
  spend(parts.length);
  if (limit > 0 && parts.length > limit) parts.push(parts.splice(Number(limit) - 1).join(separator));
  return parts;
}

function replace(text: string, old: string, fresh: string, limit: Int = -1): string {
  const parts = old === "" ? ["", ...Array.from(text), ""] : text.split(old);
  if (limit >= 0 && parts.length > Number(limit) + 1) parts.push(parts.splice(Number(limit)).join(old));
  spend(parts.length);
  spendOnText(parts.length * fresh.length);
  return parts.join(fresh);
}

function join(parts: readonly Value[], separator = ""): string | CelError {
  for (const part of parts) {
    if (typeof part !== "string") return noOverload("join", part);
    spendOnText(4 + part.length + separator.length);
  }
  return (parts as string[]).join(separator);
}

function trim(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  spend(text.length - (end - start));
  return text.slice(start, end);
}

function replaceEach(text: string, pattern: RegExp, change: (found: string) => string): string {
  spend(2 * text.length);
  return text.replace(pattern, change);
}

const lowerAscii = (text: string) =>
  NOT_ASCII.test(text) ? replaceEach(text, /[A-Z]+/g, (run) => run.toLowerCase()) : text.toLowerCase();
const upperAscii = (text: string) =>
  NOT_ASCII.test(text) ? replaceEach(text, /[a-z]+/g, (run) => run.toUpperCase()) : text.toUpperCase();
const quote = (text: string) => `"${replaceEach(text, /[\p{Cc}\\"]/gu, (found) => escapeOf(found) ?? found)}"`;

/** The cost of one pass through the first argument. */
export const SCANS = { cost: (text: string) => scanCost(text.length) };
export const SCANS_TWICE = { cost: (text: string) => scanCost(text.length * 2) };
const SEARCHES = { cost: (text: string) => Math.floor(Buffer.byteLength(text) * 0.1) };
const JOINS = { cost: () => 0, resultCost: (text: string) => scanCost(text.length * 2) };
const STRINGS_LIST = listOf(STRING);

export const STRINGS: Library = {
  overloads: [
    method("contains", [STRING, STRING], BOOL, (text, part) => text.includes(part), {
      cost: (text, part) => scanCost(text.length) * scanCost(part.length),
    }),
    method("startsWith", [STRING, STRING], BOOL, (text, part) => text.startsWith(part), SCANS),
    method("endsWith", [STRING, STRING], BOOL, (text, part) => text.endsWith(part), SCANS),
    method("charAt", [STRING, INT], STRING, charAt),
    method("indexOf", [STRING, STRING], INT, (text, part) => search(text, part, 0, "indexOf"), SEARCHES),
    method("indexOf", [STRING, STRING, INT], INT, (text, part, from) => search(text, part, from, "indexOf"), SEARCHES),
    method("lastIndexOf", [STRING, STRING], INT, lastIndexOf, SEARCHES),
    method(
      "lastIndexOf",
      [STRING, STRING, INT],
      INT,
      (text, part, from) => search(text, part, from, "lastIndexOf"),
      SEARCHES,
    ),
    method("lowerAscii", [STRING], STRING, lowerAscii, SCANS),
    method("upperAscii", [STRING], STRING, upperAscii, SCANS),
    method("replace", [STRING, STRING, STRING], STRING, replace, SCANS_TWICE),
    method("replace", [STRING, STRING, STRING, INT], STRING, replace, SCANS_TWICE),
    method("split", [STRING, STRING], STRINGS_LIST, split, SCANS_TWICE),
    method("split", [STRING, STRING, INT], STRINGS_LIST, split, SCANS_TWICE),
    method("substring", [STRING, INT], STRING, substring, SCANS),
    method("substring", [STRING, INT, INT], STRING, substring, SCANS),
    method("trim", [STRING], STRING, trim, SCANS),
    method("join", [STRINGS_LIST], STRING, join, JOINS),
    method("join", [STRINGS_LIST, STRING], STRING, join, JOINS),
    fn("strings.quote", [STRING], STRING, quote, SCANS),
  ],
};
