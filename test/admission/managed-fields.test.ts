import fc from "fast-check";
import { expect, test } from "vitest";
import { Baseline } from "../../src/admission/baseline.ts";
import { parseDeferringManagedFields, untouchedList } from "../../src/admission/managed-fields.ts";
import { cloneJson } from "../../src/kube/json.ts";
import { parsesAlike, reviewText } from "../support/review-texts.ts";

// `npm run fuzz` sets these for a long run on a new seed.
const { FUZZ_RUNS = "20000", FUZZ_SEED = "6" } = process.env;

test("deferring managedFields gives what plain parsing gives, for any text", { timeout: 3_600_000 }, () => {
  fc.assert(fc.property(reviewText, parsesAlike), { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS) });
});

const managedFields = [{ manager: "kubectl", fieldsV1: { "f:spec": {} } }];
const plain = { metadata: { name: "a", managedFields }, spec: {} };
const parsed = () =>
  parseDeferringManagedFields(JSON.stringify({ request: { object: plain, oldObject: plain, pad: "x".repeat(200) } }))
    .request;

test("both objects' lists wait until they are read, and are there however they are read", () => {
  const { object, oldObject } = parsed();
  expect([object, oldObject].map(({ metadata }) => untouchedList(metadata)?.text)).toEqual(
    Array(2).fill(JSON.stringify(managedFields)),
  );
  for (const copy of [structuredClone, cloneJson, (it) => ({ ...it, metadata: { ...it.metadata } })]) {
    expect(copy(parsed().object)).toEqual(plain);
  }
});

test.each([
  ["left alone", (metadata) => (metadata.labels = {}), [{ op: "add", path: "/metadata/labels", value: {} }]],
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
