import { BYTES } from "../types.ts";
import { Boxed, CelError, double, int, type Outcome, uint } from "../values/value.ts";

const ESCAPE = /(\\(?:[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^]))/;
const PLAIN = /^["'][^"'\\\ud800-\udfff]*["']$/;
const SIMPLE_ESCAPES = new Map(
  Object.entries({ a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11, '"': 34, "'": 39, "?": 63, "\\": 92, "`": 96 }),
);

export function numberLiteral(source: string, isNegative: boolean): Outcome {
  if (!source.startsWith("0x") && /[.e]/i.test(source)) {
    const value = Number(source);
    return Number.isFinite(value) ? double(isNegative ? -value : value) : new CelError("this does not fit in a double");
  }
  const isUnsigned = /u$/i.test(source);
  const size = BigInt(isUnsigned ? source.slice(0, -1) : source);
  const value = isUnsigned ? uint(size) : int(isNegative ? -size : size);
  return value instanceof CelError ? new CelError(`this does not fit in ${isUnsigned ? "a uint" : "an int"}`) : value;
}

function codeOf(escape: string, isBytes: boolean): number | undefined {
  if (escape.length === 2) return SIMPLE_ESCAPES.get(escape.charAt(1));
  if (/^\\\d/.test(escape)) return parseInt(escape.slice(1), 8);
  if (isBytes && /^\\u/i.test(escape)) return undefined;
  const code = parseInt(escape.slice(2), 16);
  return code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? undefined : code;
}

/** A string or bytes, from its source with prefix and quotes. */
export function textLiteral(source: string): Outcome {
  if (PLAIN.test(source)) return source.slice(1, -1);
  const [opening = "", bytes, raw, quote = ""] = /^(b?)(r?)("""|'''|"|')/i.exec(source) ?? [];
  const body = source.slice(opening.length, -quote.length).replace(/\r\n?/g, "\n").toWellFormed();
  const isBytes = bytes !== "";
  let text = "";
  // Escapes are at the odd places. Bytes are gathered as Latin-1.
  for (const [at, part] of (raw ? [body] : body.split(ESCAPE)).entries()) {
    if (at % 2 === 0) {
      text += isBytes ? Buffer.from(part).toString("latin1") : part;
      continue;
    }
    const code = codeOf(part, isBytes);
    if (code === undefined) return new CelError(`${part} is no valid escape: write \\\\ for a backslash`);
    text += String.fromCodePoint(code);
  }
  return isBytes ? new Boxed(BYTES, Buffer.from(text, "latin1")) : text;
}
