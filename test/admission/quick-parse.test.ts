import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Baseline } from "../../src/admission/baseline.ts";
import { untouchedList } from "../../src/admission/managed-fields.ts";
import { quickParse } from "../../src/admission/quick-parse.ts";
import { cloneJson, parseJson } from "../../src/kube/json.ts";
import * as shape from "../../src/kube/shape.ts";
import { compactText, damagedText } from "../support/review-texts.ts";

// `npm run fuzz` sets these for a long run on a new seed.
const { FUZZ_RUNS = "10000", FUZZ_SEED = "6" } = process.env;

const run = { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS) };

/** `JSON.stringify` shows the order of keys, and the deep comparison shows prototypes and the sign of zero. */
function expectParsed(value, text) {
  const expected = parseJson(text);
  deepStrictEqual(value, expected);
  deepStrictEqual(JSON.stringify(value), JSON.stringify(expected));
}

describe("the quick parser", { timeout: 3_600_000 }, () => {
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
