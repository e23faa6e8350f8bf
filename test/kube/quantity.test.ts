import fc from "fast-check";
import { expect, test } from "vitest";
import { Quantity, sameQuantity } from "../../src/kube/quantity.ts";

const q = (text) => Quantity.parse(text);

test.each([
  ["0Mi", "0"],
  ["1.5", "1500m"],
  ["1.5Gi", "1536Mi"],
  ["0.5Ki", "512"],
  ["1000Ki", "1000Ki"],
  ["1.0001Ki", "1024102400u"],
  ["1000", "1k"],
  ["+001.G", "1G"],
  [" 2k ", "2k"],
  ["12E5", "1200e3"],
  ["1e0", "1"],
  ["1e-3", "1e-3"],
  ["1000E", "1e21"],
  ["0.1n", "1n"],
  ["-1.0000000001", "-1000000001n"],
  ["9Ei", "9223372036854775807"],
  ["1e-999999999", "1e-9"],
  ["1e999999999", "10e399"],
  ["0e999999999", "0"],
  [0.25, "250m"],
  [9007199254740993n, "9007199254740993"],
])("%s is written %s", (input, text) => {
  expect(String(q(input))).toBe(text);
});

test.each(["", "1K", "1ki", "1 Mi", "1e", "1e1.5", "1.2.3", "0x10", "1e99999999999999999999", NaN, null, true])(
  "%s is no quantity",
  (input) => {
    expect(q(input)).toBeUndefined();
  },
);

test("a digit far down a long fraction still rounds up", () => {
  expect(String(q(`1.${"0".repeat(1_000_000)}1`))).toBe("1000000001n");
});

test("values round away from zero", () => {
  expect([q("1001m").value(), q("-1001m").value(), q("1n").milliValue()]).toEqual([2n, -2n, 1n]);
});

test("a sum takes the format of its first amount that is not zero", () => {
  expect(String(Quantity.ZERO.add(q("1Gi")).add(q("1073741824")))).toBe("2Gi");
  expect(String(Quantity.fromMilliValue(2_048_000, "binary").subtract(Quantity.fromValue(1024)))).toBe("1Ki");
});

test("text and arithmetic lose nothing", () => {
  const amount = fc
    .tuple(fc.bigInt(-(10n ** 20n), 10n ** 20n), fc.constantFrom("binary", "decimal", "exponent"))
    .map(([milli, format]) => Quantity.fromMilliValue(milli, format));
  fc.assert(
    fc.property(amount, amount, (a, b) => {
      expect(sameQuantity(String(a.add(b).subtract(b)), `${a.nanos}n`)).toBe(true);
      expect(a.compare(b)).toBe(a.subtract(b).sign());
    }),
    { seed: 1 },
  );
});
