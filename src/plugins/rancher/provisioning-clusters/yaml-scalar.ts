// A string as go-yaml 2 writes it. No other emitter quotes and folds alike, and one byte's difference would change a
// hash that reconfigures control planes.
import { isDate } from "../common/go-values.ts";

const FOLD_AFTER_COLUMN = 80;

const KEYWORD =
  /^(?:|~|[yYnN]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF|[Nn]ull|NULL|\.(?:nan|NaN|NAN)|[+-]?\.(?:inf|Inf|INF))$/;
const DECIMAL = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][+-]?\d+)?$/;
const PREFIXED_INTEGER = /^([+-]?)(0x[\da-f]+|0o[0-7]+|0b[01]+)$/i;
const SEXAGESIMAL = /^[+-]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]?\d:[0-5]?\d(?:[.,]\d+)?`;
const TIMESTAMP = new RegExp(String.raw`^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]${CLOCK}(?:Z|[+-]\d\d:\d\d)| +${CLOCK})?$`);

const NOT_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[?-](?: |$))|:(?: |$)| #| $/;
const UNPRINTABLE = /[^ -~\u00A0-\u2027\u202A-\uD7FF\uE000-\uFEFE\uFF00-\uFFFD]/u;
const ESCAPED = new RegExp(String.raw`["\\]|${UNPRINTABLE.source}`, "gu");
const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  "\0": "0",
  "\x07": "a",
  "\b": "b",
  "\t": "t",
  "\n": "n",
  "\v": "v",
  "\f": "f",
  "\r": "r",
  "\x1B": "e",
  '"': '"',
  "\\": "\\",
  "\x85": "N",
  "\u2028": "L",
  "\u2029": "P",
};

function isNumber(text: string): boolean {
  if (!/^[\d.+-]/.test(text)) return false;
  const digits = text.startsWith(".") ? text : text.replaceAll("_", "");
  const [, sign, magnitude] = PREFIXED_INTEGER.exec(digits) ?? [];
  if (magnitude) return BigInt(magnitude) < (sign === "-" ? 2n ** 63n + 1n : 2n ** (sign ? 63n : 64n));
  return (DECIMAL.test(digits) && Number.isFinite(Number(digits))) || SEXAGESIMAL.test(text);
}

function isTimestamp(text: string): boolean {
  const [, year, month, day] = TIMESTAMP.exec(text) ?? [];
  return year !== undefined && isDate(Number(year), Number(month), Number(day));
}

function escape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code > 0xffff ? ["U", 8] : code > 0xff ? ["u", 4] : ["x", 2];
  return `\\${SHORT_ESCAPES[character] ?? letter + code.toString(16).toUpperCase().padStart(width, "0")}`;
}

/** `breaks` matches the spaces that may become a line break. */
function fold(body: string, breaks: RegExp, column: number, indent: number): string {
  const [first = "", ...words] = body.split(breaks);
  let text = first;
  let width = column + first.length;
  for (const word of words) {
    const wraps = width > FOLD_AFTER_COLUMN;
    const piece = wraps ? " ".repeat(indent) + word.replace(/^ /, "\\ ") : ` ${word}`;
    text += wraps ? `\n${piece}` : piece;
    width = (wraps ? 0 : width) + piece.length;
  }
  return text;
}

const LONE_SPACE = /(?<=[^ ]) (?=[^ ])/;
const FIRST_SPACE = /(?<=[^ ]) (?!$)/;

/** The scalar begins at `column`, and its further lines at `indent`. */
export function yamlScalar(text: string, column: number, indent: number): string {
  if (KEYWORD.test(text) || isNumber(text) || isTimestamp(text) || UNPRINTABLE.test(text)) {
    return `"${fold(text.replace(ESCAPED, escape), FIRST_SPACE, column + 1, indent)}"`;
  }
  if (NOT_PLAIN.test(text)) return `'${fold(text.replaceAll("'", "''"), LONE_SPACE, column + 1, indent)}'`;
  return fold(text, LONE_SPACE, column, indent);
}
