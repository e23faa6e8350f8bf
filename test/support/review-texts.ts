// Texts that probe the parser's shortcuts, for the quick property test and the long fuzz run alike.
import fc from "fast-check";

const LIST = String.raw`[{"manager":"a \"b\" \u003c","fieldsV1":{"f:spec":{"k:{\"name\":\"x\"}":{".":{}},"f:b":{}}}},{}]`;
const OBJECT = `{"kind":"Pod","metadata":{"name":"a","managedFields":${LIST}},"spec":{"n":[-0,10,true,false,null,[]]}}`;

const KEYS = [
  "a",
  "ab",
  "abc",
  "abcd",
  "abce",
  "größe",
  "",
  "0",
  "12",
  "__proto__",
  "constructor",
  "managedFields",
  "k".repeat(130),
];
const ESCAPED_KEYS = [
  "\\u0061",
  "managed\\u0046ields",
  "__proto\\u005f_",
  '\\":1,\\"',
  // Not a lone backslash: Node 24's JSON.parse, the oracle, would then read "\u0061" as one (nodejs/node#63785).
  "z\\\\",
  "\\ud83d",
  "\\u2028",
  "${a}`*/",
];
const SCALARS = [
  '""',
  '"text of some length"',
  '"café, 店 and \\"more\\""',
  '"\\n\\u00e9\\/"',
  "0",
  "-1",
  "999999999999999",
  "true",
  "false",
  "null",
  LIST,
];

/** Valid and compact, with duplicate keys. */
export const { value: compactText } = fc.letrec((tie) => {
  const key = fc.oneof(
    fc.constantFrom(...KEYS, ...ESCAPED_KEYS),
    fc.nat(5000).map((number) => `key${number}`),
  );
  const members = (maxLength, value) =>
    fc
      .array(fc.tuple(key, value), { maxLength, size: "max" })
      .map((all) => `{${all.map(([name, it]) => `"${name}":${String(it)}`).join()}}`);
  return {
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...SCALARS, OBJECT),
      fc.array(tie("value"), { maxLength: 3 }).map((items) => `[${items.join()}]`),
      { weight: 4, arbitrary: members(3, tie("value")) },
      members(45, fc.constant("1")),
    ),
  };
});

const SIGNS = ['"', "\\", ",", ":", "{", "}", "[", "]", " ", "\n", "\0", "\x7f", "é", "\u0122", "\ud83d"];
const PIECES = [
  "0",
  "1",
  "-",
  ".5",
  "e3",
  "9007199254740993",
  "null",
  "tru",
  '""',
  "{}",
  "\\u00",
  "\\u0022",
  "\\x",
  LIST,
];

const edit = fc.record({
  at: fc.nat(),
  cut: fc.constantFrom(0, 0, 1, 2, Infinity),
  piece: fc.constantFrom("", ...SIGNS, ...PIECES),
});

function applyEdit(text, { at, cut, piece }) {
  const position = at % (text.length + 1);
  return text.slice(0, position) + piece + text.slice(position + cut);
}

/** Mostly just short of valid. */
export const damagedText = fc
  .tuple(fc.oneof(compactText, fc.constant(OBJECT)), fc.array(edit, { minLength: 1, maxLength: 2 }))
  .map(([text, edits]) => edits.reduce(applyEdit, text));
