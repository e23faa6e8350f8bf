// JSON, YAML, gzip and hashes. Each is charged for its input before it starts.
import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import { parse } from "yaml";
import { BYTES, CelError, double, DYN, fn, plainJson, spend, STRING } from "../../../cel/index.ts";
import type { Library, Value } from "../../../cel/index.ts";
import { isObject, stringifyJson } from "../../../kube/json.ts";

const MAX_UNZIPPED_BYTES = 3 * 1024 * 1024;
const STEPS_FOR_A_CALL = 800;
const STEPS_FOR_A_YAML_CHARACTER = 100;

/** Go decodes each number of an untyped document as a double, and policies' arithmetic is written for that. */
export function withDoubles(json: unknown): Value {
  if (typeof json === "number") return double(json);
  if (Array.isArray(json)) return json.map(withDoubles);
  if (!isObject(json)) return (json ?? null) as Value;
  return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, withDoubles(value)]));
}

/** A parser's own message would quote the text, which may be a Secret's. */
export function decoded<T>(what: string, steps: number, decode: () => T): T | CelError {
  spend(STEPS_FOR_A_CALL + steps);
  try {
    return decode();
  } catch {
    return new CelError(`the value is not ${what}`);
  }
}

const unmarshal = (text: string) => decoded("JSON", 2 * text.length, () => withDoubles(JSON.parse(text)));

function parseYaml(text: string): Value | CelError {
  const options = { version: "1.1", uniqueKeys: false, logLevel: "error", maxAliasCount: 20 } as const;
  const read = () => JSON.stringify(parse(text, options));
  const json = decoded("YAML", STEPS_FOR_A_YAML_CHARACTER * text.length, read);
  return json instanceof CelError ? json : unmarshal(json);
}

function sorted(json: unknown): string {
  if (Array.isArray(json)) return `[${json.map(sorted).join()}]`;
  if (!isObject(json)) return stringifyJson(json);
  const members = Object.keys(json)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${sorted(json[key])}`);
  return `{${members.join()}}`;
}

/** Byte for byte as Go writes it, since policies hash the text. */
function marshal(value: Value): string | CelError {
  const json = plainJson(value);
  if (json instanceof CelError) return json;
  const text = sorted(json);
  spend(2 * text.length);
  return text.replace(/[<>&\u2028\u2029]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function compress(text: string): Buffer {
  spend(10 * STEPS_FOR_A_CALL + 4 * text.length);
  return gzipSync(text);
}

function decompress(bytes: Buffer): string | CelError {
  const unzip = () => gunzipSync(bytes, { maxOutputLength: MAX_UNZIPPED_BYTES }).toString();
  const text = decoded("gzip of at most 3 MiB", 10 * STEPS_FOR_A_CALL + bytes.length, unzip);
  spend((text instanceof CelError ? MAX_UNZIPPED_BYTES : text.length) / 4);
  return text;
}

const hashing = (algorithm: string) => (text: string) => {
  spend(STEPS_FOR_A_CALL + text.length / 4);
  return createHash(algorithm).update(text).digest("hex");
};

export const ENCODINGS: Library = {
  overloads: [
    fn("json.unmarshal", [STRING], DYN, unmarshal),
    fn("json.unmarshal", [BYTES], DYN, (bytes) => unmarshal(bytes.toString())),
    fn("json.marshal", [DYN], STRING, marshal),
    fn("yaml.parse", [STRING], DYN, parseYaml),
    fn("gzip.compress", [STRING], BYTES, compress),
    fn("gzip.decompress", [BYTES], STRING, decompress),
    ...["md5", "sha1", "sha256"].flatMap((name) =>
      [name, `hash.${name}`].map((it) => fn(it, [STRING], STRING, hashing(name))),
    ),
  ],
};
