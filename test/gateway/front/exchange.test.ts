import { expect, test } from "vitest";
import { Exchange } from "../../../src/gateway/front/exchange.ts";

test("a body that arrives a byte at a time is kept whole, in few buffers", () => {
  const body = Buffer.from(Array.from({ length: 50_000 }, (_, at) => at % 251));
  let submitted;
  const host = {
    uploads: { grow() {}, shrink() {} },
    refusalOf() {},
    submit: (_, chunks) => (submitted = chunks),
  };
  const exchange = new Exchange(host, { judging: 0 }, { expect() {} }, {}, "validate", 1000);
  for (const byte of body) exchange.receive(Buffer.of(byte));
  exchange.end();
  expect(Buffer.concat(submitted).equals(body)).toBe(true);
  expect(submitted.length).toBeLessThan(100);
});
