// Unquoted YAML values as kubectl reads them. Neither of the library's schemas fits: 1.2 has no `yes` or `0644`,
// and 1.1 also turns dates, `12:30` and `e5` into something other than text.

const words = (value: unknown, spellings: string) => spellings.split(" ").map((word) => [word, value] as const);

const WORDS = new Map([
  ...words(null, " ~ null Null NULL"),
  ...words(true, "y Y yes Yes YES on On ON true True TRUE"),
  ...words(false, "n N no No NO off Off OFF false False FALSE"),
  ...words(NaN, ".nan .NaN .NAN"),
  ...words(Infinity, ".inf .Inf .INF +.inf +.Inf +.INF"),
  ...words(-Infinity, "-.inf -.Inf -.INF"),
]);

const INTEGER = /^([-+]?)(?:0([0-7]+)|(0x[\da-f]+|0o[0-7]+|0b[01]+|\d{1,19}))$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

export function plainScalar(text: string): unknown {
  if (WORDS.has(text)) return WORDS.get(text);
  if (!/^[-+.\d]/.test(text)) return text;
  const digits = text.replaceAll("_", "");
  const [, sign, octal, other] = INTEGER.exec(digits) ?? [];
  if (sign === undefined) return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
  const integer = BigInt(other ?? `0o${octal}`) * (sign === "-" ? -1n : 1n);
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}
