import { afterEach, expect, test, vi } from "vitest";
import { createHatchMemory, Hatch } from "../../../src/gateway/pool/hatch.ts";

afterEach(() => void vi.restoreAllMocks());

function ends() {
  const memory = createHatchMemory();
  return { front: new Hatch(memory), worker: new Hatch(memory) };
}

const answer = (body) => [3, 7, 1, 200, body];

test("one batch goes through, if it fits and the front waits", () => {
  const { front, worker } = ends();
  const batch = [3, 7, -3, 0, "a line", ...answer(""), 4, 2 ** 19 - 1, 0, 200, "own"];
  expect(worker.pass(answer("early"))).toBe(false);
  expect(front.open()).toBe(true);
  expect(worker.pass(answer("x".repeat(65_537)))).toBe(false);
  expect(worker.pass(Array.from({ length: 33 }, () => answer("a")).flat())).toBe(false);
  expect(worker.pass(batch)).toBe(true);
  expect(worker.pass(answer("again"))).toBe(false);
  expect(front.wait(0)).toEqual(batch);
  expect(front.open()).toBe(true);
});

test.each([
  ["gave up", () => undefined],
  ["was released", (worker) => worker.release()],
])("once the front %s, answers must come as a message", (_, meanwhile) => {
  const { front, worker } = ends();
  front.open();
  meanwhile(worker);
  expect(front.wait(0)).toBeUndefined();
  expect(worker.pass(answer("late"))).toBe(false);
  expect(front.open()).toBe(true);
});

test("a batch that is half written when the front leaves is not lost, and spoils no other", () => {
  const { front, worker } = ends();
  const seen = [];
  front.open();
  vi.spyOn(Buffer.prototype, "write").mockImplementationOnce(() => seen.push(front.wait(0), front.open()));
  expect(worker.pass(answer("slow"))).toBe(false);
  expect(seen).toEqual([undefined, false]);
  expect(front.open()).toBe(true);
});
