import { CelError } from "./value.ts";

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

/** The shortest digits that read back the same, with an exponent where Go's `%g` has one. */
export function doubleText(value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  if (value === 0) return Object.is(value, -0) ? "-0" : "0";
  const size = Math.abs(value);
  return size >= 1e-4 && size < 1e6 ? String(value) : withLongExponent(value.toExponential());
}

export const withLongExponent = (text: string) => text.replace(/(?<=e[+-])\d$/, "0$&");

function parseHexadecimal(text: string): number {
  const [, sign, whole = "", fraction = "", exponent] = HEXADECIMAL.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
}

export function parseDouble(text: string): number | CelError {
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const value = DECIMAL.test(text) ? Number(text) : parseHexadecimal(text);
  return Number.isFinite(value) ? value : new CelError("the text is no number that a double can hold");
}
