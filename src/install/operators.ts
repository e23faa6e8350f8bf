// Each operator is one of Helm's functions, beside what it means.
import { createHash } from "node:crypto";
import { isObject } from "../kube/json.ts";
import { evaluate, isEmpty, sortedEntries } from "./evaluate.ts";
import { Term, type Value } from "./terms.ts";

/** Terms and plain data, as an argument in a template. */
export function expression(value: unknown): string {
  if (value instanceof Term) return value.helm;
  if (Array.isArray(value)) return `(${["list", ...value.map(expression)].join(" ")})`;
  return isObject(value)
    ? `(${["dict", ...Object.entries(value).flat().map(expression)].join(" ")})`
    : JSON.stringify(value);
}

function operator<Args extends unknown[], Result>(
  helm: (...args: string[]) => string,
  meaning: (...args: Args) => Result,
) {
  return (...args: { [At in keyof Args]: Value<Args[At]> }) =>
    new Term(`(${helm(...args.map(expression))})`, (inputs) => meaning(...(evaluate(args, inputs) as Args)));
}

export const not = operator((it) => `not ${it}`, isEmpty);

export const both = operator(
  (first, second) => `and ${first} ${second}`,
  (first: unknown, second: unknown) => (isEmpty(first) ? first : second),
);

export const either = operator(
  (first, second) => `or ${first} ${second}`,
  (first: unknown, second: unknown) => (isEmpty(first) ? second : first),
);

export const choose = operator(
  (condition, then, otherwise) => `empty ${condition} | ternary ${otherwise} ${then}`,
  (condition: unknown, then: unknown, otherwise: unknown) => (isEmpty(condition) ? otherwise : then),
);

const printf = operator(
  (...args) => `printf ${args.join(" ")}`,
  (format: string, ...parts: unknown[]) =>
    format.replaceAll(/%[%v]/g, (verb) => (verb === "%%" ? "%" : String(parts.shift()))),
);

/** A tag for template literals. */
export const text = (fixed: TemplateStringsArray, ...parts: unknown[]) =>
  printf(fixed.map((it) => it.replaceAll("%", "%%")).join("%v"), ...parts);

export const replace = operator(
  (...args) => `replace ${args.join(" ")}`,
  (old: string, by: string, within: unknown) => String(within).replaceAll(old, by),
);

export const startsWith = operator(
  (start, it) => `hasPrefix ${start} ${it}`,
  (start: string, it: unknown) => String(it).startsWith(start),
);

export const anyKeyHas = operator(
  (part, map) => `keys (${map} | default dict) | join "" | contains ${part}`,
  (part: string, map: object) => Object.keys(map).some((key) => key.includes(part)),
);

export const sumRoundedUp = operator(
  (...numbers) => `addf ${numbers.join(" ")} | ceil | int`,
  (...numbers: number[]) => Math.ceil(numbers.reduce((sum, it) => sum + it)),
);

/** Of two entries with one key, Sluice's wins. */
export const merged = operator(
  (own, users) => `merge ${own} (${users} | default dict)`,
  (own: object, users: object) => ({ ...users, ...own }),
);

export const omit = operator(
  (...args) => `omit ${args.join(" ")}`,
  (map: object, ...keys: string[]) => Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key))),
);

export const json = operator(
  (it) => `toJson ${it}`,
  (it: unknown) => JSON.stringify(it),
);

const sortKeys = (_: string, value: unknown) => (isObject(value) ? Object.fromEntries(sortedEntries(value)) : value);

export const checksum = operator(
  (it) => `toRawJson ${it} | sha256sum`,
  (it: unknown) => createHash("sha256").update(JSON.stringify(it, sortKeys)).digest("hex"),
);

export const fail = operator(
  (message) => `fail ${message}`,
  (message: string) => {
    throw new Error(message);
  },
);
