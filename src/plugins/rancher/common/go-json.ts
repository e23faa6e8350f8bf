// Rancher decodes JSON held in a string with Go, where a key matches in any case, every repeat of a key must have the
// right type, and `1.0` is no integer. `JSON.parse` hides all three, so the members are read as text.
import { endOfString } from "../../../sdk/kube.ts";
import { invalid } from "./review.ts";

function isObjectOrNull(json: string): boolean {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "object" && !Array.isArray(value);
  } catch {
    return false;
  }
}

/** The members of a valid JSON object in their order, each value as its source text. */
function* membersOf(json: string): Generator<[name: string, source: string]> {
  let [depth, start, colon] = [0, json.indexOf("{") + 1, 0];
  for (let at = start; at < json.length; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at) - 1;
    else if (character === "{" || character === "[") depth++;
    else if (depth > 0) depth -= character === "}" || character === "]" ? 1 : 0;
    else if (character === ":") colon = at;
    else if ((character === "," || character === "}") && colon > start) {
      yield [JSON.parse(json.slice(start, colon)) as string, json.slice(colon + 1, at).trim()];
      start = at + 1;
    }
  }
}

/** Makes a reader of the members that Go would store under `keys`. `field` holds the JSON, an object or `null`. */
export function memberReader<Key extends string>(field: string, keys: readonly Key[]) {
  const spellings = keys.map((key) => ({ key, pattern: new RegExp(`^${key}$`, "iu") }));
  return function* (json: string): Generator<[key: Key, source: string]> {
    if (!isObjectOrNull(json)) throw invalid(field, "must be a JSON object");
    for (const [name, source] of membersOf(json)) {
      const key = spellings.find(({ pattern }) => pattern.test(name))?.key;
      if (key) yield [key, source];
    }
  };
}

/** A member's string, or `undefined` for `null`. */
export function textOf(field: string, key: string, source: string): string | undefined {
  if (source === "null") return undefined;
  if (source.startsWith('"')) return JSON.parse(source) as string;
  throw invalid(field, `${key} must be a string`);
}
