import { types } from "node:util";
import { expect, test } from "vitest";
import { quickParse } from "../../src/admission/quick-parse.ts";
import { toleratesUnread } from "../../src/admission/unread.ts";

const touchesOf = (reader, areLearnt = true) => ({ reader, areLearnt, areMade: false });
const parse = (value, touches) => quickParse(Buffer.from(JSON.stringify(value)).toString("latin1"), undefined, touches);

test("a key is parsed at once by the kind of review that has read it before, and by no other", () => {
  const value = { learnt: { a: 1 }, ignored: { b: 2 } };
  const first = touchesOf(1);
  const { learnt } = parse(value, first);
  expect([types.isProxy(learnt), first.areMade]).toEqual([true, false]);
  expect([learnt.a, first.areMade]).toEqual([1, true]);
  const unreadIn = (parsed) => Object.keys(parsed).filter((key) => types.isProxy(parsed[key]));
  expect(unreadIn(parse(value, touchesOf(1)))).toEqual(["ignored"]);
  expect(unreadIn(parse(value, touchesOf(2)))).toEqual(["learnt", "ignored"]);
});

const USES = {
  spreading: (map, list) => [{ ...map }, [...list], [0].concat(list), [[list]].flat(2)],
  asking: (map, list) => ["b" in map, Object.hasOwn(map, "__proto__"), Array.isArray(list), 1 in list],
  listing: (map, list) => [Object.entries(map), Reflect.ownKeys(list), JSON.stringify([map, list]), String(list)],
  setting: (map, list) => [(map.a = 5), (list[0] = 5), map, list],
  shortening: (map, list) => [delete map.a, (list.length = 1), map, list],
  defining: (map, list) => [Object.defineProperty(map, "c", { value: 1, enumerable: true }), list.unshift(0), list],
  freezing: (map, list) => [Object.isFrozen(map), Object.freeze(map), Object.freeze(list), Object.isFrozen(list)],
};

test.each(Object.entries(USES))("%s gives the same on an unread part as on a parsed one", (_, use) => {
  const value = JSON.parse('{"map":{"a":"größe","__proto__":{"x":1},"b":[]},"list":["é",2,[3]]}');
  const { map, list } = parse(value, touchesOf(4, false));
  expect([map, list].every(types.isProxy)).toBe(true);
  expect(JSON.stringify(use(map, list))).toBe(JSON.stringify(use(value.map, value.list)));
});

test.each([
  ["structuredClone(object)", false],
  ["console.log(object)", false],
  ['import { inspect } from "node:util";', false],
  ['await import("node:v8")', false],
  ['globalThis["structured" + "Clone"]', false],
  ['import { definePlugin } from "file:///app/dist/src/sdk/index.js";\nJSON.stringify(object)', true],
])("a module with %s tolerates unread parts: %s", (code, tolerates) => {
  expect(toleratesUnread(code)).toBe(tolerates);
});
