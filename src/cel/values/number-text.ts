import { spend } from "../budget.ts";
import { CelError } from "./value.ts";

const STEPS_TO_ROUND = 200;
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

export const MOST_PLACES = 99;

/** JavaScript rounds an exact half up, and Go to the even digit. */
function roundedToEven(write: (places: number) => string, places: number): string {
  const half = new RegExp(String.raw`^(-?\d+\.\d{${places}})50*(e.*)?$`);
  const [, kept = "", exponent = ""] = half.exec(write(MOST_PLACES + 1)) ?? [];
  return /[02468]\.?$/.test(kept) ? kept.replace(/\.$/, "") + exponent : write(places);
}

/** A finite number with this many places after the point. */
export function fixedText(value: number, places: number): string {
  spend(STEPS_TO_ROUND);
  if (Object.is(value, -0)) return `-${fixedText(0, places)}`;
  if (Math.abs(value) >= 1e21) return String(BigInt(value)) + (0).toFixed(places).slice(1);
  return roundedToEven((count) => value.toFixed(count), places);
}

export function exponentText(value: number, places: number): string {
  spend(STEPS_TO_ROUND);
  return roundedToEven((count) => value.toExponential(count), places);
}

const withLongExponent = (text: string) => text.replace(/(?<=e[+-])\d$/, "0$&");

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
