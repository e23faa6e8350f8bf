// Finds secrets inside a string. Each pattern starts only at a word's edge, so that a long text takes linear time.
import { sayingOf } from "./names.ts";

export type Span = readonly [start: number, end: number];

const SELF_EVIDENT = [
  /:\/\/[^\s/:@]*:([^\s/]+)@/dg,
  // With no password, the user of a web address is a token.
  /https?:\/\/([^\s/:@]+)@/dg,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$))/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
  /\b(?:Bearer|Basic) ([\w.~+/:-]{12,}=*)/dg,
];
const MAY_BE_EVIDENT = /@|-----|eyJ|Bearer|Basic/;

/** `name=`, `name: `, `"name":` or `--name `. A bare colon would take the tag of an image for a value. */
const NAMING =
  /(?<![\w.-])(?:([\w.-]{1,100})(?:["']?[ \t]{0,40}=[ \t]*|:[ \t]+|["']:[ \t]*)|(--?[\w.-]{1,100})[ \t]+(?=[^-]))/g;
const QUOTED = /"((?:[^"\\]|\\.)*)"?|'([^']*)'?/dy;
const WORD = /(\S+)/dy;
const QUERY_VALUE = /([^\s&#"']+)/dy;
/** The rest of the line, or one of YAML's indented blocks. */
const LINE = /[|>][-+]?\r?\n[ \t]+(.*(?:\r?\n[ \t].*)*)|(.+)/dy;

/** Most of an object's strings: a single word, in which no pattern here, no flag and no JSON can give a secret. */
export const isBare = (text: string) => !/[= \t"'@]|-----|eyJ/.test(text);

const spanOf = ({ indices }: RegExpMatchArray) => (indices?.[1] ?? indices?.[2]) as Span;

/** What is a secret by its own form: credentials in a URL, private keys, JWTs and HTTP credentials. */
export function evidentSecrets(text: string): Span[] {
  return MAY_BE_EVIDENT.test(text) ? SELF_EVIDENT.flatMap((pattern) => [...text.matchAll(pattern)].map(spanOf)) : [];
}

/** The values that a script, a query or a configuration file gives to the name of a secret. */
export function namedSecrets(text: string): Span[] {
  if (!/[= \t"']/.test(text)) return [];
  const spans: Span[] = [];
  NAMING.lastIndex = 0;
  for (let match = NAMING.exec(text); match; match = NAMING.exec(text)) {
    const [naming, name, flag = ""] = match;
    const inQuery = /[?&]/.test(text[match.index - 1] ?? "");
    if (sayingOf(name ?? flag) !== "secret" && !(inQuery && /^(?:key|sig|.*signature)$/i.test(name ?? ""))) continue;
    const start = NAMING.lastIndex;
    const bare = inQuery ? QUERY_VALUE : name && /\s$/.test(naming) ? LINE : WORD;
    const pattern = /["']/.test(text[start] ?? "") ? QUOTED : bare;
    pattern.lastIndex = start;
    const value = pattern.exec(text);
    if (!value) continue;
    spans.push(spanOf(value));
    NAMING.lastIndex = pattern.lastIndex;
  }
  return spans;
}

/** Spans that overlap are replaced as one. */
export function replaceSpans(text: string, spans: Span[], replace: (part: string) => string): string {
  const merged: [number, number][] = [];
  for (const [start, end] of spans.sort((left, right) => left[0] - right[0])) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  let result = "";
  let copied = 0;
  for (const [start, end] of merged) {
    result += text.slice(copied, start) + replace(text.slice(start, end));
    copied = end;
  }
  return result + text.slice(copied);
}
