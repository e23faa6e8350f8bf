import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Baseline } from "../../src/admission/baseline.ts";
import { untouchedList } from "../../src/admission/managed-fields.ts";
import { quickParse as parseRaw } from "../../src/admission/quick-parse.ts";
import { isIntact } from "../../src/admission/trail.ts";
import { cloneJson, parseJson } from "../../src/kube/json.ts";
import * as shape from "../../src/kube/shape.ts";
import { compactText, damagedText } from "../support/review-texts.ts";

// `npm run fuzz` sets these for a long run on a new seed.
const { FUZZ_RUNS = "10000", FUZZ_SEED = "6" } = process.env;

const run = { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS) };

const quickParse = (text, onTrail?) => parseRaw(Buffer.from(text).toString("latin1"), onTrail);

/** `JSON.stringify` shows the order of keys, and the deep comparison shows prototypes and the sign of zero. */
function expectParsed(value, text) {
  const expected = parseJson(Buffer.from(text).toString());
  deepStrictEqual(value, expected);
  deepStrictEqual(JSON.stringify(value), JSON.stringify(expected));
}

/** Nothing is learnt, so every object and list under a key stays unread. */
const parseLazily = (text) =>
  parseRaw(Buffer.from(text).toString("latin1"), undefined, { reader: 4, areLearnt: false });

describe.each([
  ["the quick parser", quickParse],
  ["the quick parser that leaves parts unread", parseLazily],
])("%s", { timeout: 3_600_000 }, (_, quickParse) => {
  test("gives what JSON.parse gives for any compact text, on keys that are new, learnt or compiled", () => {
    const agrees = (text, ending) => expectParsed(quickParse(text + ending), text);
    fc.assert(fc.property(compactText, fc.constantFrom("", "\n"), agrees), run);
  });

  test("gives the same for a damaged text, or gives up", () => {
    let parsed = 0;
    const agrees = (text) => {
      const value = quickParse(text);
      if (value === undefined) return;
      expectParsed(value, text);
      parsed++;
    };
    fc.assert(fc.property(damagedText, agrees), run);
    expect(parsed).toBeGreaterThan(run.numRuns / 50);
  });

  test("reads any bytes in a string as decoding the whole text would", () => {
    const bytes = fc.array(
      fc.constantFrom(0x61, 0x20, 0x23, 0x5d, 0x7f, 0x80, 0xa2, 0xbf, 0xc3, 0xdc, 0xe2, 0xed, 0xf0, 0xff),
    );
    const agrees = (key, value) => {
      const text = Buffer.concat(['{"', key, '":["', value, '","\\n', value, '"]}'].map((part) => Buffer.from(part)));
      expectParsed(quickParse(text), text);
    };
    fc.assert(fc.property(bytes, bytes, agrees), run);
  });
});

describe("the quick parser", { timeout: 3_600_000 }, () => {
  test("leaves a trail that vouches for no edited value", () => {
    const containersIn = (it) =>
      typeof it === "object" && it
        ? [it, ...Object.keys(it).flatMap((key) => (key === "managedFields" ? [] : containersIn(it[key])))]
        : [];
    const EDITS = [
      (it, key) => (it[key] = "edited"),
      (it, key) => delete it[key],
      (it, key) => !Array.isArray(it) && ((it.renamed = it[key]), delete it[key]),
      (it) => (Array.isArray(it) ? it.push(undefined) : (it.added = undefined)),
      (it) => it.managedFields?.push?.({}),
    ];
    let vouched = 0;
    const agrees = (text, edit, where, which) => {
      let trail;
      const value = quickParse(`[${text}]`, (left) => (trail = left));
      if (!isIntact(trail)) return;
      vouched++;
      const all = containersIn(value);
      const container = all[where % all.length];
      const keys = Object.keys(container);
      const isEdited = keys.length > 0 && edit(container, keys[which % keys.length]);
      expect(
        isIntact(trail) && isEdited !== false && JSON.stringify(value) !== JSON.stringify(parseJson(`[${text}]`)),
      ).toBe(false);
    };
    fc.assert(fc.property(compactText, fc.constantFrom(...EDITS), fc.nat(), fc.nat(), agrees), run);
    expect(vouched).toBeGreaterThan(run.numRuns / 2);
  });

  // Against literals, since Node 24's JSON.parse gets these wrong.
  test("tells a key that is one backslash from other escaped keys", () => {
    const keys = String.raw`\\ \u0061 \" \n \\`.split(" ");
    for (let round = 0; round < 40; round++) {
      const read = keys.map((key) => Object.keys(quickParse(`{"first":1,"${key}":1}`))[1]);
      expect(read).toEqual(["\\", "a", '"', "\n", "\\"]);
    }
  });

  test("copies the strings of a large text", () => {
    const text = JSON.stringify(Array.from({ length: 9000 }, (_, at) => ({ name: `a name of some length, ${at}` })));
    expectParsed(quickParse(text), text);
  });
});

const managedFields = [{ manager: "kubectl", fieldsV1: { "f:spec": {} } }];
const plain = { metadata: { name: "a", managedFields }, spec: {} };
const parsed = () => quickParse(JSON.stringify({ request: { object: plain, oldObject: plain } })).request;

test("both objects' lists wait until they are read, and are there however they are read", () => {
  const { object, oldObject } = parsed();
  expect([object, oldObject].map(({ metadata }) => untouchedList(metadata)?.text)).toEqual(
    Array(2).fill(JSON.stringify(managedFields)),
  );
  for (const copy of [structuredClone, cloneJson, (it) => ({ ...it, metadata: { ...it.metadata } })]) {
    expect(copy(parsed().object)).toEqual(plain);
  }
});

test("the check of a list does not keep the review alive as the last match", () => {
  parsed();
  const kept = RegExp.input;
  expect(kept).toBe("");
});

test("checking an object's shape leaves its list unparsed", () => {
  const { metadata } = parsed().object;
  expect(shape.metadata(metadata)).toBeUndefined();
  expect(untouchedList(metadata)).toBeDefined();
});

test.each([
  ["left alone", (metadata) => (metadata.labels = {}), [{ op: "add", path: "/metadata/labels", value: {} }]],
  ["left alone while all else is reordered", (metadata) => delete metadata.name && (metadata.name = "a"), []],
  ["read", (metadata) => metadata.managedFields.length, []],
  [
    "edited",
    (metadata) => (metadata.managedFields[0].manager = "b"),
    [{ op: "replace", path: "/metadata/managedFields/0/manager", value: "b" }],
  ],
  ["replaced", (metadata) => (metadata.managedFields = []), [{ op: "remove", path: "/metadata/managedFields/0" }]],
  ["deleted", (metadata) => delete metadata.managedFields, [{ op: "remove", path: "/metadata/managedFields" }]],
  ["kept while its neighbour goes", (metadata) => delete metadata.name, [{ op: "remove", path: "/metadata/name" }]],
])("a list that is %s gives the right patch", (_, edit, patch) => {
  const { object } = parsed();
  const baseline = new Baseline(object);
  edit(object.metadata);
  expect(baseline.patchTo(object)).toEqual(patch);
});
