import { InputError } from "../../base/errors.ts";

/** A fault of an expression, with its place there. The message does not repeat the place. */
export class CompileError extends InputError {
  override name = "CompileError";
  /** An index into the expression's text. */
  readonly offset: number;
  /** From 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;

  constructor(message: string, text: string, offset: number) {
    super(message);
    const lines = text.slice(0, offset).split("\n");
    this.offset = offset;
    this.line = lines.length;
    this.column = Array.from(lines.at(-1) ?? "").length + 1;
  }
}
