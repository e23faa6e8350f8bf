// Parses JSON as kube-apiserver writes it, in well under half the time of `JSON.parse`: it recognises keys that it has
// seen instead of reading them. It knows compact text and short integers only. At anything else, valid or not, it gives
// up, so that `JSON.parse` alone decides what the rest means and what is wrong.
import { setOwn, type JsonObject } from "../kube/json.ts";
import { GIVE_UP, JSON_BYTES, MAX_BYTES, MAX_DIGITS } from "./json-bytes.ts";
import { KeyTree, type KeyNode } from "./key-tree.ts";
import { defer, endOfManagedFields, MANAGED_FIELDS } from "./managed-fields.ts";
import { skipValue } from "./skip-value.ts";
import { DEFERRING, type Trail } from "./trail.ts";
import { unread, type Touches } from "./unread.ts";

const MAX_DEPTH = 100;
/** Bounds what one review with keys that never repeat can cost. */
const NEW_KEYS_PER_TEXT = 48;
/** A slice keeps its whole text alive, so the strings of a larger one are copied. */
const MAX_SLICED_BYTES = 64 << 10;
/** V8 copies shorter slices anyway. */
const MIN_SLICE = 13;

const { bytes, view, NEWLINE, SPACE, QUOTE, COMMA, MINUS, ZERO, NINE, COLON, BACKSLASH } = JSON_BYTES;
const { OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT, TRUE, NULL, FALS, ALSE } = JSON_BYTES;

const NO_KEYS: readonly string[] = [];

const tree = new KeyTree();

/** The values of the objects that are open. A new list for each text stays young, which spares each store a write barrier. */
let values: unknown[] = [];
/** The entries of a `Trail`, if one is wanted. */
let trail: unknown[] | undefined;
let trailLength = 0;
/** Set if parts may be left unread. */
let touches: Touches | undefined;
/** One character for each byte. */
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

/** From a byte that is not plain ASCII on. */
function readOddString(start: number, from: number): string {
  let [end, escaped] = [from, false];
  for (let byte = bytes[end] as number; byte !== QUOTE; byte = bytes[++end] as number) {
    if (byte < SPACE) throw GIVE_UP;
    if (byte === BACKSLASH) {
      escaped = true;
      end++;
    }
  }
  at = end + 1;
  return escaped ? (JSON.parse(bytes.toString("utf8", start - 1, at)) as string) : bytes.toString("utf8", start, end);
}

function readString(): string {
  const start = at + 1;
  let end = start - 4;
  let stops = 0;
  // Four bytes at a time. The lowest bit that is set marks the first quote, backslash, control or non-ASCII byte.
  while (stops === 0) {
    const four = view.getInt32((end += 4), true);
    stops =
      (((four ^ 0x22222222) - 0x01010101) | ((four ^ 0x5c5c5c5c) - 0x01010101) | (four - 0x20202020) | four) &
      0x80808080;
  }
  end += (31 - Math.clz32(stops & -stops)) >> 3;
  if (bytes[end] !== QUOTE) return readOddString(start, end);
  at = end + 1;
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
  const head = view.getInt32(at, true);
  let next = node.firstChild;
  while (next !== undefined && (next.head !== head || !next.isWrittenAt(view, at))) next = next.sibling;
  if (next === undefined && node.mayLearn() && newKeys++ < NEW_KEYS_PER_TEXT) {
    const start = at;
    readKey();
    next = tree.learn(node, bytes.subarray(start, at));
    at = start;
  }
  if (next !== undefined) at += next.length;
  return next;
}

/** Adds a container to the trail, with its values from `first` on. */
function note(entries: unknown[], container: unknown, form: unknown, first: number): void {
  const from = values;
  let length = trailLength;
  entries[length++] = container;
  entries[length++] = form;
  for (let index = first; index < top; index++) entries[length++] = from[index];
  trailLength = length;
}

function readRestOfMap(node: KeyNode, first: number, depth: number): JsonObject {
  const map = node.build(values, first);
  const keys = [...node.keys];
  do {
    const key = readKey();
    const value = readValue(tree.anywhere, depth);
    setOwn(map, key, (values[top++] = value));
    keys.push(key);
  } while (!closes(CLOSE_OBJECT));
  if (trail) note(trail, map, keys, first);
  return map;
}

/** `metadata` with its last key deferred, if that is what comes next. */
function deferManagedFields(node: KeyNode, first: number): JsonObject | undefined {
  const end = endOfManagedFields(text, at);
  if (end === undefined || bytes[end] !== CLOSE_OBJECT || node.keys.includes(MANAGED_FIELDS)) return undefined;
  const metadata = defer(node.build(values, first), text.slice(at, end));
  at = end + 1;
  if (trail) {
    trail[trailLength++] = metadata;
    note(trail, DEFERRING, node.keys, first);
  }
  return metadata;
}

const isUnread = (key: KeyNode) => touches !== undefined && (key.demand.readers & touches.reader) === 0;

function readMember(key: KeyNode, depth: number): unknown {
  const start = at;
  const byte = bytes[start];
  if (byte === QUOTE) return readString();
  if (byte !== OPEN_OBJECT && byte !== OPEN_LIST) return readScalar();
  const isEmpty = bytes[start + 1] === (byte === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_LIST);
  if (isEmpty || !isUnread(key)) return readValue(key, depth);
  at = skipValue(start);
  const raw = text.length <= MAX_SLICED_BYTES ? text.slice(start, at) : bytes.toString("latin1", start, at);
  return unread(raw, byte === OPEN_LIST, key.demand, touches as Touches);
}

function readObject(under: KeyNode, depth: number): JsonObject {
  const first = top;
  let object: JsonObject | undefined;
  if (bytes[at] === CLOSE_OBJECT) {
    at++;
    object = {};
    if (trail) note(trail, object, NO_KEYS, first);
    return object;
  }
  for (let node = (under.inner ??= tree.rootUnder(under.key)); object === undefined;) {
    const next = followKey(node);
    if (next === undefined) {
      object = readRestOfMap(node, first, depth);
    } else if (!next.isManagedFields || isUnread(next) || !(object = deferManagedFields(node, first))) {
      const value = readMember(next, depth);
      values[top++] = value;
      node = next;
      if (closes(CLOSE_OBJECT)) {
        object = node.build(values, first);
        if (trail) note(trail, object, node.keys, first);
      }
    }
  }
  top = first;
  return object;
}

function readList(under: KeyNode, depth: number): unknown[] {
  const first = top;
  if (bytes[at] === CLOSE_LIST) at++;
  else {
    do {
      const item = readValue(under, depth);
      values[top++] = item;
    } while (!closes(CLOSE_LIST));
  }
  const list = top - first === 1 ? [values[first]] : values.slice(first, top);
  if (trail) note(trail, list, list.length, first);
  top = first;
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

/**
 * What `JSON.parse` gives for the UTF-8 whose bytes these characters are, or `undefined` where this gives up.
 * `onTrail` hears of all that was built. With `lazily`, what no policy has read yet is only checked.
 */
export function quickParse(raw: string, onTrail?: (trail: Trail) => void, lazily?: Touches): unknown {
  const { length } = raw;
  if (length > MAX_BYTES) return undefined;
  bytes.write(raw, "latin1");
  view.setInt32(length, 0);
  text = raw;
  touches = lazily;
  /* oxlint-disable unicorn/no-new-array -- room for a typical review */
  values = new Array<unknown>(64);
  trail = onTrail && new Array<unknown>(Math.min(length >> (lazily ? 5 : 3), 4096));
  /* oxlint-enable unicorn/no-new-array */
  at = top = newKeys = trailLength = 0;
  try {
    const value = readValue(tree.anywhere, 0);
    if (at !== length && (at !== length - 1 || bytes[at] !== NEWLINE)) return undefined;
    if (trail) onTrail?.({ entries: trail, length: trailLength });
    return value;
  } catch {
    return undefined;
  } finally {
    // What outlives its review is copied by the next scavenge, and a large text is promoted.
    text = "";
    values = [];
    trail = touches = undefined;
  }
}
