// Texts that probe the parser's shortcuts, for the quick property test and the long fuzz run alike.
import fc from "fast-check";
import { parseDeferringManagedFields } from "../../src/admission/managed-fields.ts";
import { parseJson, stringifyJson } from "../../src/kube/json.ts";

const LIST = String.raw`[{"manager":"a \"b\" \u003c","fieldsV1":{"f:spec":{"k:{\"name\":\"x\"}":{".":{}},"f:b":{}}}},{}]`;
const OBJECT = `{"kind":"Pod","metadata":{"name":"a","managedFields":${LIST}},"spec":{"n":9007199254740993}}`;

const SEEDS = [
  `{"request":{"object":${OBJECT},"oldObject":null}}`,
  `{"request":{"object":${OBJECT},"oldObject":${OBJECT}}}`,
  `{"request":{"object":null,"oldObject":${OBJECT}}}`,
  `{"request":{"object":${OBJECT},"object":{"metadata":{"managedFields":1}}}}`,
  `{"request":{"options":${OBJECT},"object":${OBJECT}}}`,
  `{"request":{"object":{"metadata":{"managedFields":1,"z":2,"managedFields":${LIST}}}}}`,
  `{"request":{"object":{"metadata":{"a":1,"managedFields":${LIST},"managed\\u0046ields":[]}}}}`,
  `{"request":{"object":{"text":${JSON.stringify(OBJECT)},"metadata":{"__proto__":1,"managedFields":${LIST}}}}}`,
];

const PIECES = [
  '"',
  "\\",
  ",",
  ":",
  "{",
  "}",
  "[",
  "]",
  " ",
  "\n",
  "\0",
  "é",
  "\ud83d",
  "1",
  "null",
  '""',
  "{}",
  "\\u00",
  "\\u0022",
  LIST,
];
const MEMBERS = [
  `,"managedFields":${LIST}`,
  ',"metadata":{}',
  `,"object":${OBJECT}`,
  `,"oldObject":${OBJECT}`,
  ',"a":{}',
];

const edit = fc.record({
  at: fc.nat(),
  cut: fc.nat(2),
  text: fc.constantFrom("", ...PIECES),
  member: fc.option(fc.constantFrom(...MEMBERS), { freq: 2 }),
});

function applyEdit(text, { at, cut, text: piece, member }) {
  // A member goes before a closing brace, where it mostly leaves the text valid.
  const position = member ? Math.max(0, text.indexOf("}", at % text.length)) : at % (text.length + 1);
  return text.slice(0, position) + (member ?? piece) + text.slice(position + (member ? 0 : cut));
}

export const reviewText = fc
  .tuple(fc.constantFrom(...SEEDS), fc.array(edit, { maxLength: 3 }))
  .map(([seed, edits]) => edits.reduce(applyEdit, seed));

function outcome(parse, text) {
  try {
    return stringifyJson(parse(text));
  } catch (error) {
    return String(error);
  }
}

/** The same values in the same order, or the same error. */
export const parsesAlike = (text) => outcome(parseDeferringManagedFields, text) === outcome(parseJson, text);
