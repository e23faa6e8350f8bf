// What the JSON and YAML readers share: a value that remembers its place, and faults that name theirs.
import { InputError } from "../base/errors.ts";

export interface SourceDocument {
  value: unknown;
  file: string;
  /** The line of the field at this path or, if it is not written out, of its nearest parent. */
  lineOf(this: void, path?: readonly PropertyKey[]): number;
  /** `line:column` of the field at this path or, given the start of its text, of the character that follows that. */
  positionOf?(this: void, path: readonly PropertyKey[], before?: string): string;
}

export interface ParsedDocuments {
  documents: SourceDocument[];
  /** At most one for each document, beginning `file:line:column:`. */
  faults: InputError[];
}

export interface Reading {
  /** For Sluice's own formats: refuse a repeated key and bytes that are no text, both of which kubectl lets pass. */
  strict?: boolean;
}

export const MAX_DEPTH = 256;

export const TOO_DEEP = `values are nested more than ${MAX_DEPTH} deep`;

export const duplicateKey = (key: string) => `the key ${JSON.stringify(key)} is given twice`;

/** A key, any anchor, and a block's header or what opens a quoted text or an alias. */
const VALUE_OPENING = /^[^:]*:\s*(?:&\S+\s+)?(?:[|>].*|(["'*]))?/;
const CHARACTERS: Readonly<Record<string, RegExp>> = { '"': /\\u\w{4}|\\[^]|\S/g, "'": /''|\S/g };

export class SourceText {
  #lineStarts: number[] | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
    readonly isStrict: boolean,
  ) {}

  lineAt(offset: number): number {
    const starts = (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)]);
    let low = 0;
    for (let high = starts.length; high - low > 1;) {
      const middle = (low + high) >>> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** Folding and indentation change only white space, so a character is found by the visible ones before it. */
  positionIn(field: number, before?: string): string {
    if (before === undefined) return this.#position(field);
    const rest = this.text.slice(field);
    const [opening = "", quote = ""] = VALUE_OPENING.exec(rest) ?? [];
    let left = before.replace(/\s/g, "").length;
    let offset = opening.length;
    for (const { 0: written, index } of rest.slice(opening.length).matchAll(CHARACTERS[quote] ?? /\S/g)) {
      offset = opening.length + index;
      if (quote === "*" || (!/^\\[nrt\s]/.test(written) && left-- === 0)) break;
    }
    return this.#position(field + offset);
  }

  /** Quotes none of the text, which may hold secrets. */
  fault(offset: number, cause: string): InputError {
    return new InputError(`${this.file}:${this.#position(offset)}: ${cause}`);
  }

  #position(offset: number): string {
    return `${this.lineAt(offset)}:${offset - this.text.slice(0, offset).lastIndexOf("\n")}`;
  }
}
