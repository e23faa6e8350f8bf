import fc from "fast-check";
import { expect, test } from "vitest";
import { encodePatch } from "../../src/admission/encode-patch.ts";
import { stringifyJson } from "../../src/kube/json.ts";

function expectSame(value) {
  const patch = [{ op: "add", path: "/a", value }];
  expect(Buffer.from(encodePatch(patch), "base64").toString()).toBe(stringifyJson(patch));
}

const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);

test("a patch is written as JSON.stringify writes it, whatever a plugin has put in", () => {
  const odd = { withBigInt: true, withDate: true, withBoxedValues: true, withMap: true, withNullPrototype: true };
  const plain = { stringUnit: fc.constantFrom("a", "/", "1", " ") };
  const values = fc.oneof(fc.jsonValue(plain), fc.jsonValue(), fc.anything({ ...odd, withSparseArray: true }));
  fc.assert(fc.property(values, expectSame), { seed: 15, numRuns: 3000 });
});

test("so is one of any length or depth, or with a value that writes itself", () => {
  for (let length = 16_330; length < 16_390; length++) expectSame(["x".repeat(length), {}]);
  for (const value of [nested(31), nested(200), { toJSON: () => "own" }, Object.create({ inherited: 1 })])
    expectSame(value);
});
