import fc from "fast-check";
import { expect, test } from "vitest";
import { parseGoDuration } from "../../src/kube/duration.ts";
import { cloneJson, equalJson, parseJson, stringifyJson } from "../../src/kube/json.ts";

test("every 64-bit integer keeps its digits, wherever it stands", () => {
  const keeps = (integer, padding) => {
    const text = `{"${"x".repeat(padding)}":[${integer},"${integer}","\\"${integer}"]}`;
    expect(stringifyJson(parseJson(text))).toBe(text);
  };
  fc.assert(fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.nat(40), keeps), { seed: 4, numRuns: 500 });
});

test("only an integer that a number would round becomes a bigint", () => {
  expect(parseJson("[9007199254740991,9007199254740993,0.12345678901234567,1234567890123456789e2]")).toEqual([
    9007199254740991,
    9007199254740993n,
    Number("0.12345678901234567"),
    Number("1234567890123456789e2"),
  ]);
});

test("__proto__ is an ordinary key", () => {
  const text = '{"__proto__":{"big":9007199254740993}}';
  const copy = cloneJson(parseJson(text));
  expect(stringifyJson(copy)).toBe(text);
  expect(equalJson(copy, {})).toBe(false);
  expect(equalJson({}, copy)).toBe(false);
});

test.each([
  ["0", 0n],
  ["10s", 10_000_000_000n],
  ["-1.5h", -5_400_000_000_000n],
  ["1m.5s", 60_500_000_000n],
  ["1.µs", 1000n],
  ["0.9ns", 0n],
  ["9223372036854775807ns", 2n ** 63n - 1n],
  ...["", "10", ".s", "1d", "1s ", "--1s", "9223372036854775808ns"].map((text) => [text, undefined]),
])("the Go duration %j is %s", (text, nanoseconds) => {
  expect(parseGoDuration(text)).toBe(nanoseconds);
});
