// The bytes of the text that is being parsed, and what is known of JSON at that level.
export const MAX_BYTES = 4 << 20;
export const MAX_DIGITS = 15;

const word = (letters: string) => Buffer.from(letters).readInt32LE();

/** The text's bytes, then zeros, which end any token. Comparing a key may read a little past those. */
const bytes = Buffer.alloc(MAX_BYTES + 256);

/** One object, for its users to take apart: V8 folds a module's own constants into its code, but not its imports. */
export const JSON_BYTES = {
  bytes,
  view: new DataView(bytes.buffer),
  NEWLINE: 0x0a,
  SPACE: 0x20,
  QUOTE: 0x22,
  COMMA: 0x2c,
  MINUS: 0x2d,
  ZERO: 0x30,
  NINE: 0x39,
  COLON: 0x3a,
  OPEN_LIST: 0x5b,
  BACKSLASH: 0x5c,
  CLOSE_LIST: 0x5d,
  OPEN_OBJECT: 0x7b,
  CLOSE_OBJECT: 0x7d,
  TRUE: word("true"),
  NULL: word("null"),
  FALS: word("fals"),
  ALSE: word("alse"),
};

export const GIVE_UP = new Error("not the JSON that kube-apiserver writes");
