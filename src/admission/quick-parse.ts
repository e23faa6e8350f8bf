// Parses JSON as kube-apiserver writes it, in well under half the time of `JSON.parse`: it recognises keys that it has
// seen instead of reading them. It knows compact ASCII and short integers only. At anything else, valid or not, it gives
// up, so that `JSON.parse` alone decides what the rest means and what is wrong.
import { setOwn, type JsonObject } from "../kube/json.ts";
import { KeyTree, type KeyNode } from "./key-tree.ts";
import { defer, endOfManagedFields, MANAGED_FIELDS } from "./managed-fields.ts";

const MAX_BYTES = 4 << 20;
const MAX_DEPTH = 100;
const MAX_DIGITS = 15;
/** Bounds what one review with keys that never repeat can cost. */
const NEW_KEYS_PER_TEXT = 48;
/** A slice keeps its whole text alive, so the strings of a larger one are copied. */
const MAX_SLICED_BYTES = 64 << 10;
/** V8 copies shorter slices anyway. */
const MIN_SLICE = 13;

const NEWLINE = 0x0a;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

const word = (letters: string) => Buffer.from(letters).readInt32LE();
const TRUE = word("true");
const NULL = word("null");
const FALS = word("fals");
const ALSE = word("alse");

const GIVE_UP = new Error("not the JSON that kube-apiserver writes");

const encoder = new TextEncoder();
const tree = new KeyTree();
/** The text's bytes, then zeros, which end any token. Comparing a key may read a little past those. */
const bytes = Buffer.alloc(MAX_BYTES + 256);
const view = new DataView(bytes.buffer);

/** The values of the objects that are open. A new list for each text stays young, which spares each store a write barrier. */
let values: unknown[] = [];
let text = "";
let at = 0;
let top = 0;
let newKeys = 0;

function expect(byte: number): void {
  if (bytes[at++] !== byte) throw GIVE_UP;
}

/** Reads what follows a member: true at the closing bracket, false at a comma. */
function closes(bracket: number): boolean {
  const byte = bytes[at++];
  if (byte !== bracket && byte !== COMMA) throw GIVE_UP;
  return byte === bracket;
}

function readString(): string {
  const start = at + 1;
  let end = start;
  let escaped = false;
  for (let byte = bytes[end] as number; byte !== QUOTE; byte = bytes[++end] as number) {
    if (byte < SPACE) throw GIVE_UP;
    if (byte === BACKSLASH) {
      escaped = true;
      end++;
    }
  }
  at = end + 1;
  if (escaped) return JSON.parse(text.slice(start - 1, at)) as string;
  return end - start < MIN_SLICE || text.length <= MAX_SLICED_BYTES
    ? text.slice(start, end)
    : bytes.toString("latin1", start, end);
}

function readInteger(): number {
  const negative = bytes[at] === MINUS;
  const start = negative ? ++at : at;
  let value = 0;
  for (let byte = bytes[at] as number; byte >= ZERO && byte <= NINE; byte = bytes[++at] as number)
    value = value * 10 + (byte - ZERO);
  if (at === start || at - start > MAX_DIGITS || (bytes[start] === ZERO && at - start > 1)) throw GIVE_UP;
  return negative ? -value : value;
}

function readScalar(): unknown {
  const letters = view.getInt32(at, true);
  if (letters === TRUE || letters === NULL) {
    at += 4;
    return letters === TRUE ? true : null;
  }
  if (letters !== FALS || view.getInt32(at + 1, true) !== ALSE) return readInteger();
  at += 5;
  return false;
}

function readKey(): string {
  if (bytes[at] !== QUOTE) throw GIVE_UP;
  const key = readString();
  expect(COLON);
  return key;
}

/** Steps over the next key if it is known or can be learnt. */
function followKey(node: KeyNode): KeyNode | undefined {
  let next = node.firstChild;
  while (next !== undefined && !next.isWrittenAt(view, at)) next = next.sibling;
  if (next === undefined && newKeys++ < NEW_KEYS_PER_TEXT) {
    const start = at;
    readKey();
    next = tree.learn(node, bytes.subarray(start, at));
    at = start;
  }
  if (next !== undefined) at += next.length;
  return next;
}

function readRestOfMap(map: JsonObject, depth: number): JsonObject {
  do setOwn(map, readKey(), readValue(tree.rootUnder(""), depth));
  while (!closes(CLOSE_OBJECT));
  return map;
}

/** `metadata` with its last key deferred, if that is what comes next. */
function deferManagedFields(node: KeyNode, first: number): JsonObject | undefined {
  const end = endOfManagedFields(text, at);
  if (end === undefined || bytes[end] !== CLOSE_OBJECT || node.keys.includes(MANAGED_FIELDS)) return undefined;
  const metadata = defer(node.build(values, first), text.slice(at, end));
  at = end + 1;
  return metadata;
}

function readObject(under: KeyNode, depth: number): JsonObject {
  if (bytes[at] === CLOSE_OBJECT) {
    at++;
    return {};
  }
  const first = top;
  let object: JsonObject | undefined;
  for (let node = (under.inner ??= tree.rootUnder(under.key)); object === undefined;) {
    const next = followKey(node);
    if (next === undefined) {
      object = readRestOfMap(node.build(values, first), depth);
    } else if (next.key !== MANAGED_FIELDS || !(object = deferManagedFields(node, first))) {
      const value = readValue(next, depth);
      values[top++] = value;
      node = next;
      if (closes(CLOSE_OBJECT)) object = node.build(values, first);
    }
  }
  top = first;
  return object;
}

function readList(under: KeyNode, depth: number): unknown[] {
  if (bytes[at] === CLOSE_LIST) {
    at++;
    return [];
  }
  const list = [readValue(under, depth)];
  while (!closes(CLOSE_LIST)) list.push(readValue(under, depth));
  return list;
}

function readValue(under: KeyNode, depth: number): unknown {
  const byte = bytes[at];
  if (byte === QUOTE) return readString();
  if (byte !== OPEN_OBJECT && byte !== OPEN_LIST) return readScalar();
  if (depth === MAX_DEPTH) throw GIVE_UP;
  at++;
  return byte === OPEN_OBJECT ? readObject(under, depth + 1) : readList(under, depth + 1);
}

/** What `JSON.parse` gives, or `undefined` where this gives up. */
export function quickParse(json: string): unknown {
  if (json.length > MAX_BYTES) return undefined;
  const { read, written } = encoder.encodeInto(json, bytes);
  if (read !== json.length || written !== read) return undefined;
  view.setInt32(written, 0);
  text = json;
  // oxlint-disable-next-line unicorn/no-new-array -- room for a typical review
  values = new Array<unknown>(64);
  at = top = newKeys = 0;
  try {
    const value = readValue(tree.rootUnder(""), 0);
    return at === written || (at === written - 1 && bytes[at] === NEWLINE) ? value : undefined;
  } catch {
    return undefined;
  } finally {
    // What outlives its review is copied by the next scavenge, and a large text is promoted.
    text = "";
    values = [];
  }
}
