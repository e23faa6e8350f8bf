import { expect, test } from "vitest";
import { Shedder } from "../../../src/gateway/pool/shedder.ts";

/** Serves one request a millisecond, with the oldest having waited this long. */
function serve(shedder, fromMs, untilMs, waitedMs, isCrewShort = false) {
  for (let nowMs = fromMs; nowMs < untilMs; nowMs += 25) {
    shedder.served(25);
    shedder.look(nowMs, waitedMs === undefined ? undefined : nowMs - waitedMs, isCrewShort);
  }
}

test("an overload lasts from the first long wait until the queue is empty, and leaves a short queue", () => {
  const shedder = new Shedder(500);
  serve(shedder, 0, 5000, 499);
  expect(shedder.isOverloaded).toBe(false);
  serve(shedder, 5000, 5025, 501);
  serve(shedder, 5025, 9000, 1);
  expect(shedder.isOverloaded).toBe(true);
  expect(shedder.allowance).toBeCloseTo(100, -1);
  serve(shedder, 9000, 9025, undefined);
  expect(shedder.isOverloaded).toBe(false);
});

test("the backlog of a stalled worker is no overload", () => {
  const shedder = new Shedder(500);
  serve(shedder, 0, 5000, 2000, true);
  serve(shedder, 5000, 5400, 2000);
  expect(shedder.isOverloaded).toBe(false);
});
