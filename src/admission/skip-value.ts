// Checks a value without building it. Each function takes the position of a token, and gives that after it.
import { GIVE_UP, JSON_BYTES, MAX_DIGITS } from "./json-bytes.ts";

const { bytes, view, QUOTE, COMMA, MINUS, ZERO, NINE, COLON, BACKSLASH, TRUE, NULL, FALS, ALSE } = JSON_BYTES;
const { OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT } = JSON_BYTES;

const ESCAPE = /^\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/;
const TOO_MANY_OPEN = 1 << 29;

function skipString(from: number): number {
  for (let end = from + 1; ;) {
    // Four bytes at a time. The lowest bit that is set marks the first quote, backslash or control byte.
    const four = view.getInt32(end, true);
    const low = ((four ^ 0x22222222) - 0x01010101) | ((four ^ 0x5c5c5c5c) - 0x01010101) | (four - 0x20202020);
    const stops = low & ~four & 0x80808080;
    if (stops === 0) {
      end += 4;
      continue;
    }
    end += (31 - Math.clz32(stops & -stops)) >> 3;
    const byte = bytes[end];
    if (byte === QUOTE) return end + 1;
    if (byte !== BACKSLASH) throw GIVE_UP;
    if (bytes[end + 1] !== QUOTE && !ESCAPE.test(bytes.toString("latin1", end, end + 6))) throw GIVE_UP;
    end += 2;
  }
}

function skipKey(from: number): number {
  if (bytes[from] !== QUOTE) throw GIVE_UP;
  const end = skipString(from);
  if (bytes[end] !== COLON) throw GIVE_UP;
  return end + 1;
}

function skipScalar(from: number): number {
  const letters = view.getInt32(from, true);
  if (letters === TRUE || letters === NULL) return from + 4;
  if (letters === FALS && view.getInt32(from + 1, true) === ALSE) return from + 5;
  const start = bytes[from] === MINUS ? from + 1 : from;
  let end = start;
  while ((bytes[end] as number) >= ZERO && (bytes[end] as number) <= NINE) end++;
  if (end === start || end - start > MAX_DIGITS || (bytes[start] === ZERO && end - start > 1)) throw GIVE_UP;
  return end;
}

export function skipValue(from: number): number {
  // A bit for each container that is open, set for an object, after a leading one.
  let open = 1;
  for (let end = from; ;) {
    const byte = bytes[end];
    if (byte === QUOTE) end = skipString(end);
    else if (byte !== OPEN_OBJECT && byte !== OPEN_LIST) end = skipScalar(end);
    else if (bytes[++end] === (byte === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_LIST)) end++;
    else {
      if (open >= TOO_MANY_OPEN) throw GIVE_UP;
      open = (open << 1) | Number(byte === OPEN_OBJECT);
      if (open & 1) end = skipKey(end);
      continue;
    }
    for (; open !== 1 && bytes[end] === (open & 1 ? CLOSE_OBJECT : CLOSE_LIST); end++) open >>= 1;
    if (open === 1) return end;
    if (bytes[end++] !== COMMA) throw GIVE_UP;
    if (open & 1) end = skipKey(end);
  }
}
