import { CompileError } from "./compile-error.ts";

export interface Token {
  readonly kind: "number" | "text" | "word" | "sign" | "end";
  readonly source: string;
  readonly at: number;
}

const BLANK = /[\t\n\f\r ]+|\/\/[^\n]*/y;
const TEXT_START = /[bB]?([rR]?)("""|'''|"|')/y;
const PATTERNS = [
  ["word", /[A-Za-z_]\w*/y],
  ["number", /0x[\da-fA-F]+[uU]?|\d*\.\d+(?:[eE][+-]?\d+)?|\d+(?:[eE][+-]?\d+|[uU])?/y],
  ["sign", /&&|\|\||[=!<>]=|[-+*/%!<>?:.,()[\]{}]/y],
] as const;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function quotedAt(text: string, at: number): Token | undefined {
  const [opening, raw, quote = ""] = matchAt(TEXT_START, text, at) ?? [];
  if (opening === undefined) return undefined;
  for (let end = at + opening.length; end < text.length; end++) {
    if (text.startsWith(quote, end)) return { kind: "text", source: text.slice(at, end + quote.length), at };
    if (quote.length === 1 && (text[end] === "\n" || text[end] === "\r")) break;
    if (!raw && text[end] === "\\") end++;
  }
  throw new CompileError(`this string has no closing ${quote}`, text, at);
}

/** The first token at or after a position. */
export function tokenAt(text: string, from: number): Token {
  let at = from;
  while (matchAt(BLANK, text, at)) at = BLANK.lastIndex;
  if (at >= text.length) return { kind: "end", source: "", at };
  const quoted = quotedAt(text, at);
  if (quoted) return quoted;
  for (const [kind, pattern] of PATTERNS) {
    const match = matchAt(pattern, text, at);
    if (match) return { kind, source: match[0], at };
  }
  const code = text.codePointAt(at) ?? 0;
  const isVisible = code > 0x20 && code < 0x7f;
  const shown = isVisible ? `"${text[at]}"` : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  throw new CompileError(`the character ${shown} has no meaning here`, text, at);
}
