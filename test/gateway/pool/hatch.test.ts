import { afterEach, expect, test, vi } from "vitest";
import { createHatchMemory, Hatch } from "../../../src/gateway/pool/hatch.ts";

afterEach(() => void vi.restoreAllMocks());

function ends() {
  const memory = createHatchMemory();
  return { front: new Hatch(memory), worker: new Hatch(memory) };
}

test("only the answer that the front waits for goes through, and once", () => {
  const { front, worker } = ends();
  expect(worker.pass(3, 1, 0, 200, "early")).toBe(false);
  expect(front.open(3)).toBe(true);
  expect(worker.pass(4, 1, 0, 200, "another's")).toBe(false);
  expect(worker.pass(3, 1, 0, 200, "x".repeat(8193))).toBe(false);
  expect(worker.pass(3, 7, 1, 200, "own")).toBe(true);
  expect(worker.pass(3, 7, 1, 200, "again")).toBe(false);
  expect(front.wait(3, 0)).toEqual([3, 7, 1, 200, "own"]);
  expect(front.open(0)).toBe(true);
});

test.each([
  ["gave up", () => undefined],
  ["was released", (worker) => worker.release(3)],
])("once the front %s, the answer must come as a message", (_, meanwhile) => {
  const { front, worker } = ends();
  front.open(3);
  meanwhile(worker);
  expect(front.wait(3, 0)).toBeUndefined();
  expect(worker.pass(3, 1, 0, 200, "late")).toBe(false);
  expect(front.open(4)).toBe(true);
});

test("an answer that is half written when the front leaves is not lost, and spoils no other", () => {
  const { front, worker } = ends();
  const seen = [];
  front.open(3);
  vi.spyOn(Buffer.prototype, "write").mockImplementationOnce(() => seen.push(front.wait(3, 0), front.open(4)));
  expect(worker.pass(3, 1, 0, 200, "slow")).toBe(false);
  expect(seen).toEqual([undefined, false]);
  expect(front.open(4)).toBe(true);
});
