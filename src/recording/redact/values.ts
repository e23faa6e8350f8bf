// Walks a value and takes its secrets out. What is unchanged is shared with the original, which is never edited.
import { own, parseJson, setOwn, stringifyJson, type JsonObject } from "../../kube/json.ts";
import { sayingOf, secretKeysOf } from "./names.ts";
import type { StandIns } from "./stand-ins.ts";
import { evidentSecrets, isBare, namedSecrets, replaceSpans } from "./text.ts";
import { untouchedList } from "../../admission/managed-fields.ts";
import { plainOf } from "../../admission/unread.ts";

/** `named`: below a key that says so, where references are spared. `all` and `encoded`, for base64, spare nothing. */
type Secrecy = "open" | "named" | "all" | "encoded";

/** Annotations in which kubectl and other tools keep a copy of the whole object. */
export const COPY_OF_OBJECT = /\/(?:last-applied(?:-configuration)?|applied|original)$/;

function parsedIfJson(text: string): unknown {
  try {
    return /^\s*(?:\{\s*"|\[\s*["{])/.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function secrecyOf(parent: JsonObject, key: string, inherited: Secrecy, kind: string): Secrecy {
  if (inherited === "all" || inherited === "encoded") return inherited;
  const value = parent[key];
  if (secretKeysOf(kind)?.test(key)) return key === "data" ? "encoded" : "all";
  if (typeof value === "string" && (key.includes("/") || key === "secrets")) {
    if (COPY_OF_OBJECT.test(key) && parsedIfJson(value) === undefined) return "all";
    // A quota's count of Secrets.
    if (/(?:^|\/)secrets$/.test(key) && /^\d+k?$/.test(value)) return "open";
  }
  // An environment variable, a header or a parameter.
  const label = key === "value" || key === "values" ? (own(parent, "name") ?? own(parent, "key")) : undefined;
  if (typeof label === "string" && sayingOf(label) === "secret") return "all";
  const saying = sayingOf(key);
  const isReference = saying === "about" || (key === "key" && ("name" in parent || "path" in parent));
  return saying === "secret" ? "named" : isReference ? "open" : inherited;
}

const isSecretFlag = (item: unknown) =>
  typeof item === "string" && /^--?[\w.-]+$/.test(item) && sayingOf(item) === "secret";

/** `kind` is that of the object that the value is part of. */
export function redactValue<T>(root: T, standIns: StandIns, rootKind = ""): T {
  function inText(text: string, kind: string): string {
    if (isBare(text)) return text;
    const parsed = parsedIfJson(text);
    if (parsed !== undefined) {
      const redacted = walk(parsed, "open", kind);
      return redacted === parsed ? text : stringifyJson(redacted);
    }
    // An argument is one value, spaces and all.
    const [, flag, value = ""] = /^(--?[\w.-]+)=([^]*)/.exec(text) ?? [];
    if (isSecretFlag(flag)) return `${flag}=${standIns.for(value)}`;
    const spans = [...evidentSecrets(text), ...namedSecrets(text)];
    return spans.length === 0 ? text : replaceSpans(text, spans, standIns.for);
  }

  function inString(text: string, secrecy: Secrecy, kind: string): string {
    if (secrecy === "open") return inText(text, kind);
    // A message may repeat a part alone, such as one password of a registry's credentials.
    const noteParts = (plain: string) => void inText(plain, "");
    if (secrecy === "encoded") return standIns.forEncoded(text, noteParts);
    noteParts(text);
    return standIns.for(text);
  }

  function inList(list: unknown[], secrecy: Secrecy, kind: string): unknown[] {
    const items = list.map((item, at) => {
      const followsFlag = secrecy === "open" && isSecretFlag(list[at - 1]) && !String(item).startsWith("--");
      return walk(item, followsFlag ? "all" : secrecy, kind);
    });
    return items.every((item, at) => item === list[at]) ? list : items;
  }

  function inObject(object: JsonObject, secrecy: Secrecy, outerKind: string): JsonObject {
    // A template or a List holds objects of other kinds.
    const kind = typeof object.kind === "string" && secretKeysOf(object.kind) ? object.kind : outerKind;
    let result = object;
    for (const key in object) {
      if (key === "managedFields" && untouchedList(object)) continue;
      if (key === "fieldsV1" && "manager" in object) continue;
      const redacted = walk(object[key], secrecyOf(object, key, secrecy, kind), kind);
      if (redacted === object[key]) continue;
      if (result === object) result = { ...object };
      setOwn(result, key, redacted);
    }
    return result;
  }

  function walk(value: unknown, secrecy: Secrecy, kind: string): unknown {
    if (typeof value === "string") return inString(value, secrecy, kind);
    if (typeof value !== "object" || value === null) return value;
    const plain = plainOf(value);
    const redacted = Array.isArray(plain) ? inList(plain, secrecy, kind) : inObject(plain as JsonObject, secrecy, kind);
    return redacted === plain ? value : redacted;
  }

  return walk(root, "open", rootKind) as T;
}
