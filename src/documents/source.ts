// What the JSON and YAML readers share: a value that remembers its place, and faults that name theirs.
import { InputError } from "../base/errors.ts";

export interface SourceDocument {
  value: unknown;
  file: string;
  /** The line of the field at this path or, if it is not written out, of its nearest parent. */
  lineOf(this: void, path?: readonly PropertyKey[]): number;
}

export interface ParsedDocuments {
  documents: SourceDocument[];
  /** At most one for each document, beginning `file:line:column:`. */
  faults: InputError[];
}

export const MAX_DEPTH = 256;

export const TOO_DEEP = `values are nested more than ${MAX_DEPTH} deep`;

export const duplicateKey = (key: string) => `the key ${JSON.stringify(key)} is given twice`;

export class SourceText {
  #lineStarts: number[] | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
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

  /** Quotes none of the text, which may hold secrets. */
  fault(offset: number, cause: string): InputError {
    const column = offset - this.text.slice(0, offset).lastIndexOf("\n");
    return new InputError(`${this.file}:${this.lineAt(offset)}:${column}: ${cause}`);
  }
}
