// CEL counts and orders text by code points, and JavaScript by UTF-16 units.
import { spend } from "../budget.ts";

const SURROGATE = /[\ud800-\udfff]/;
const ESCAPES = new Map(
  Array.from('\x07\b\f\n\r\t\v\\"', (character, at) => [character, `\\${'abfnrtv\\"'.charAt(at)}`]),
);

/** How a quoted string spells the character, if it has a short escape such as `\n`. */
export const escapeOf = (character: string) => ESCAPES.get(character);

/** Something that can be indexed and sliced by code point: the text itself, where that is the same. */
export function codePoints(text: string): string | string[] {
  spend(text.length / 64);
  if (!SURROGATE.test(text)) return text;
  spend(text.length);
  return Array.from(text);
}

export function compareText(left: string, right: string): number {
  spend((left.length + right.length) / 16);
  if (SURROGATE.test(left) || SURROGATE.test(right)) return Buffer.compare(Buffer.from(left), Buffer.from(right));
  if (left === right) return 0;
  return left < right ? -1 : 1;
}

/** Accounts for a text that is about to be made, so that none can fill the memory. */
export function spendOnText(length: number): void {
  spend(length / 4);
}
