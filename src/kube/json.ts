// JSON as Kubernetes speaks it: an int64 keeps its digits, and `__proto__` is a key like any other.
import { randomUUID } from "node:crypto";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key that a user chose: `constructor` must not find the prototype's. */
export function own<T>(map: Readonly<Record<string, T>> | null | undefined, key: string): T | undefined {
  return map != null && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Sets a key that a user chose: assigning `__proto__` would swap the prototype. */
export function setOwn<T>(map: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__")
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  else map[key] = value;
}

const UNSAFE_DIGITS = 16;
const INTEGER_TAG = randomUUID();
const TAGGED_INTEGER = new RegExp(`"${INTEGER_TAG}(-?\\d+)"`, "g");
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

const isDigit = (code: number) => code >= 0x30 && code <= 0x39;

/** A run of 16 digits covers every 16th character, so only those are looked at. */
function hasLongDigitRun(text: string): boolean {
  for (let at = UNSAFE_DIGITS - 1; at < text.length; at += UNSAFE_DIGITS) {
    if (!isDigit(text.charCodeAt(at))) continue;
    let start = at;
    let end = at + 1;
    while (isDigit(text.charCodeAt(start - 1))) start--;
    while (isDigit(text.charCodeAt(end))) end++;
    if (end - start >= UNSAFE_DIGITS) return true;
  }
  return false;
}

/** The position after the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at + 1;
  }
  return text.length;
}

/** Turns each integer that a `number` would round into a tagged string. The text is valid JSON. */
function tagUnsafeIntegers(text: string): string {
  const quoteOrNumber = /"|-?\d[\d.eE+-]*/g;
  let tagged = "";
  let copied = 0;
  for (let match = quoteOrNumber.exec(text); match; match = quoteOrNumber.exec(text)) {
    const [token] = match;
    if (token.charCodeAt(0) === QUOTE) {
      quoteOrNumber.lastIndex = endOfString(text, match.index);
    } else if (/^-?\d{16,19}$/.test(token) && !Number.isSafeInteger(Number(token))) {
      tagged += `${text.slice(copied, match.index)}"${INTEGER_TAG}${token}"`;
      copied = quoteOrNumber.lastIndex;
    }
  }
  return tagged + text.slice(copied);
}

const reviveInteger = (_key: string, value: unknown) =>
  typeof value === "string" && value.startsWith(INTEGER_TAG) ? BigInt(value.slice(INTEGER_TAG.length)) : value;

/** `JSON.parse`, except that an integer of up to 19 digits which a `number` would round becomes a `bigint`. */
export function parseJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!hasLongDigitRun(text)) return parsed;
  const tagged = tagUnsafeIntegers(text);
  return tagged.length === text.length ? parsed : JSON.parse(tagged, reviveInteger);
}

const tagInteger = (_key: string, value: unknown) => (typeof value === "bigint" ? INTEGER_TAG + value : value);

/** `JSON.stringify` that writes a `bigint` as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // A replacer is several times slower, so it waits for a bigint. Any other fault throws again here.
    return JSON.stringify(value, tagInteger, indent).replace(TAGGED_INTEGER, "$1");
  }
}

/** A deep copy that may be edited, also of a frozen object from the snapshot. */
export function cloneJson<T>(value: T): T {
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (Array.isArray(value)) return value.map(cloneJson) as T;
  const copy = { ...value } as JsonObject;
  for (const key in copy) {
    const child = copy[key];
    if (typeof child === "object" && child !== null) copy[key] = cloneJson(child);
  }
  return copy as T;
}

/** Exact equality of JSON values. Key order does not count, and `undefined` is an absent key. */
export function equalJson(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (Array.isArray(left)) {
    return Array.isArray(right) && left.length === right.length && left.every((item, at) => equalJson(item, right[at]));
  }
  if (!isObject(left) || !isObject(right)) return false;
  for (const key in left) if (!equalJson(left[key], own(right, key))) return false;
  for (const key in right) if (right[key] !== undefined && !Object.hasOwn(left, key)) return false;
  return true;
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
