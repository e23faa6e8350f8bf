const NON_ASCII = /[\u0080-\uffff]/g;
const NEEDS_ESCAPES = /[^ !#-[\]-~]/;

const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** It stands for itself between quotes. */
export const isPlain = (text: string) => !NEEDS_ESCAPES.test(text);

/** With only ASCII in an answer, its length is its size in bytes and the front has nothing to encode. */
export const asciiJson = (value: unknown) =>
  typeof value === "string" && isPlain(value) ? `"${value}"` : JSON.stringify(value).replace(NON_ASCII, escapeUnit);
