import { fn, type Library } from "../overload.ts";
import { BYTES, STRING } from "../types.ts";
import { spendOnText } from "../values/text.ts";
import { CelError } from "../values/value.ts";

function encode(bytes: Buffer): string {
  spendOnText(2 * bytes.length);
  return bytes.toString("base64");
}

/** The padding may be left out. `Buffer` alone would skip what is not base64. */
function decode(text: string): Buffer | CelError {
  spendOnText(2 * text.length);
  const joined = text.replace(/[\r\n]+/g, "");
  const isWhole = joined.endsWith("=") ? joined.length % 4 === 0 : joined.length % 4 !== 1;
  if (isWhole && /^[A-Za-z\d+/]*={0,2}$/.test(joined)) return Buffer.from(joined, "base64");
  return new CelError("the text is not base64");
}

export const BASE64: Library = {
  overloads: [fn("base64.encode", [BYTES], STRING, encode), fn("base64.decode", [STRING], BYTES, decode)],
};
