// Writes a patch's JSON straight into bytes, a little faster than `JSON.stringify` and an encoding. It knows plain
// data in plain ASCII, and leaves any other patch to those.
import { stringifyJson, type JsonObject } from "../kube/json.ts";
import { JSON_BYTES } from "./json-bytes.ts";
import type { PatchOperation } from "./patch.ts";

const { SPACE, QUOTE, COMMA, COLON, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT } = JSON_BYTES;
const TILDE = 0x7e;
const MAX_DEPTH = 32;

const bytes = Buffer.alloc(16 << 10);
/** In place of a position. It stays past the end, where nothing is written. */
const GIVEN_UP = 1 << 24;

// Each function takes the position to write at, and gives that after what it wrote.

function writeText(text: string, from: number): number {
  if (from + text.length >= bytes.length) return GIVEN_UP;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < SPACE || code > TILDE || code === QUOTE || code === BACKSLASH) return GIVEN_UP;
    bytes[from + at] = code;
  }
  return from + text.length;
}

function writeByte(byte: number, at: number): number {
  if (at >= bytes.length) return GIVEN_UP;
  bytes[at] = byte;
  return at + 1;
}

const writeString = (text: string, at: number) => writeByte(QUOTE, writeText(text, writeByte(QUOTE, at)));

function writeValue(value: unknown, from: number, depth: number): number {
  if (typeof value === "string") return writeString(value, from);
  if (value === null || typeof value === "boolean" || Number.isFinite(value))
    return writeText(`${value as number}`, from);
  if (typeof value !== "object" || depth === MAX_DEPTH || from === GIVEN_UP || "toJSON" in value) return GIVEN_UP;
  const isList = Array.isArray(value);
  if (!isList && Object.getPrototypeOf(value) !== Object.prototype) return GIVEN_UP;
  const start = writeByte(isList ? OPEN_LIST : OPEN_OBJECT, from);
  let at = start;
  if (isList) for (const item of value) at = writeValue(item, at === start ? at : writeByte(COMMA, at), depth + 1);
  else {
    for (const key in value) {
      at = writeByte(COLON, writeString(key, at === start ? at : writeByte(COMMA, at)));
      at = writeValue((value as JsonObject)[key], at, depth + 1);
    }
  }
  return writeByte(isList ? CLOSE_LIST : CLOSE_OBJECT, at);
}

/** In base64. */
export function encodePatch(patch: readonly PatchOperation[]): string {
  const end = writeValue(patch, 0, 0);
  return end === GIVEN_UP ? Buffer.from(stringifyJson(patch)).toString("base64") : bytes.toString("base64", 0, end);
}
