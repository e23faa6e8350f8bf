import { CompileError } from "./compile-error.ts";

export interface Token {
  readonly kind: "number" | "text" | "word" | "sign" | "end";
  readonly source: string;
  readonly at: number;
}

const BLANK = /(?:[\t\n\f\r ]+|\/\/[^\n]*)+/y;
const TEXT_START = /[bB]?([rR]?)("""|'''|"|')/y;
const WORD = /[A-Za-z_]\w*/y;
const NUMBER = /0x[\da-fA-F]+[uU]?|\d*\.\d+(?:[eE][+-]?\d+)?|\d+(?:[eE][+-]?\d+|[uU])?/y;
const SIGN = /&&|\|\||[=!<>]=|[-+*/%!<>?:.,()[\]{}]/y;

/** Where a match that begins at `at` ends, or `at` itself. */
function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

function matchAt(kind: Token["kind"], pattern: RegExp, text: string, at: number): Token | undefined {
  const end = skip(pattern, text, at);
  return end === at ? undefined : { kind, source: text.slice(at, end), at };
}

function quotedAt(text: string, at: number): Token | undefined {
  TEXT_START.lastIndex = at;
  const start = TEXT_START.exec(text);
  if (!start) return undefined;
  const [opening, raw, quote = ""] = start;
  for (let end = at + opening.length; end < text.length; end++) {
    if (text.startsWith(quote, end)) return { kind: "text", source: text.slice(at, end + quote.length), at };
    if (quote.length === 1 && (text[end] === "\n" || text[end] === "\r")) break;
    if (!raw && text[end] === "\\") end++;
  }
  throw new CompileError(`this string has no closing ${quote}`, text, at);
}

/** The first token at or after a position. */
export function tokenAt(text: string, from: number): Token {
  const at = skip(BLANK, text, from);
  if (at >= text.length) return { kind: "end", source: "", at };
  const token =
    quotedAt(text, at) ??
    matchAt("word", WORD, text, at) ??
    matchAt("number", NUMBER, text, at) ??
    matchAt("sign", SIGN, text, at);
  if (token) return token;
  const code = text.codePointAt(at) ?? 0;
  const isVisible = code > 0x20 && code < 0x7f;
  const shown = isVisible ? `"${text[at]}"` : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  throw new CompileError(`the character ${shown} has no meaning here`, text, at);
}
