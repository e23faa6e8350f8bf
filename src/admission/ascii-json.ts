const NON_ASCII = /[\u0080-\uffff]/g;

const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** With only ASCII in an answer, its length is its size in bytes and the front has nothing to encode. */
export const asciiJson = (value: unknown) => JSON.stringify(value).replace(NON_ASCII, escapeUnit);
