// `JSON.parse` builds the values. This scanner adds what it cannot tell: the place of a fault or a field, and repeated keys.
// jsonc-parser spares no code here: its tree of a 67 MiB list takes 524 MiB, and its visitor needs as many lines as this.
import { InputError } from "../base/errors.ts";
import { endOfString, parseJson } from "../kube/json.ts";
import { duplicateKey, MAX_DEPTH, type ParsedDocuments, type SourceText, TOO_DEEP } from "./source.ts";

/** Where a field's key and its value begin. */
type Fields = Map<string, { key: number; value: number }>;

const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const PLAIN_STRING = /"[ !#-[\]-\uffff]*"/y;

class Scanner {
  constructor(
    private readonly source: SourceText,
    public at: number,
  ) {}

  /** Skips white space, and returns the next character. */
  peek(): string | undefined {
    const { text } = this.source;
    let next = text[this.at];
    while (next === " " || next === "\n" || next === "\t" || next === "\r") next = text[++this.at];
    return next;
  }

  skipValue(depth: number, fields?: Fields): void {
    const opener = this.peek();
    if (opener === "{" || opener === "[") this.#skipFields(opener === "{" ? "}" : "]", depth + 1, fields);
    else if (opener === '"') this.#string();
    else if (!this.#match(LITERAL)) throw this.#expected("a value");
  }

  #skipFields(closer: string, depth: number, fields?: Fields): void {
    if (depth > MAX_DEPTH) throw this.source.fault(this.at, TOO_DEEP);
    this.at++;
    if (this.#take(closer)) return;
    const seen = closer === "}" ? new Set<string>() : undefined;
    do {
      this.peek();
      const key = this.at;
      const name = seen && this.#key(seen);
      fields?.set(name ?? String(fields.size), { key, value: this.at });
      this.skipValue(depth);
    } while (this.#take(","));
    if (!this.#take(closer)) throw this.#expected(`"," or "${closer}"`);
  }

  #key(seen: Set<string>): string {
    const start = this.at;
    if (this.peek() !== '"') throw this.#expected("a key in double quotes");
    const name = this.#string();
    if (this.source.isStrict && seen.has(name)) throw this.source.fault(start, duplicateKey(name));
    seen.add(name);
    if (!this.#take(":")) throw this.#expected('":"');
    return name;
  }

  #string(): string {
    const { text } = this.source;
    const start = this.at;
    if (this.#match(PLAIN_STRING)) return text.slice(start + 1, this.at - 1);
    this.at = endOfString(text, start);
    try {
      return JSON.parse(text.slice(start, this.at)) as string;
    } catch {
      throw this.source.fault(start, "not valid JSON: this string is not closed, or holds a bad escape or a raw tab");
    }
  }

  #match(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.source.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  #take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  #expected(what: string): InputError {
    const next = this.peek();
    const hint = next === undefined ? ", but the file ends" : "/#".includes(next) ? " (JSON has no comments)" : "";
    return this.source.fault(this.at, `not valid JSON: expected ${what}${hint}`);
  }
}

/** Scans a container only when a line inside it is first asked for. */
function offsetFinder(source: SourceText, start: number) {
  const scanned = new Map<number, Fields>();
  return (path: readonly PropertyKey[] = []) => {
    let place = { key: start, value: start };
    for (const step of path) {
      let fields = scanned.get(place.value);
      if (!fields) {
        scanned.set(place.value, (fields = new Map() as Fields));
        new Scanner(source, place.value).skipValue(0, fields);
      }
      const field = fields.get(String(step));
      if (!field) break;
      place = field;
    }
    return place.key;
  };
}

/** One value, or several in a row as `jq` writes them. Nothing after a fault can be read. */
export function parseJsonDocuments(source: SourceText): ParsedDocuments {
  const { documents, faults }: ParsedDocuments = { documents: [], faults: [] };
  const scanner = new Scanner(source, 0);
  try {
    while (scanner.peek() !== undefined) {
      const start = scanner.at;
      scanner.skipValue(0);
      const value = parseJson(source.text.slice(start, scanner.at));
      if (value === null) continue;
      const offsetOf = offsetFinder(source, start);
      documents.push({
        value,
        file: source.file,
        lineOf: (path) => source.lineAt(offsetOf(path)),
        positionOf: (path, before) => source.positionIn(offsetOf(path), before),
      });
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    faults.push(error);
  }
  return { documents, faults };
}
