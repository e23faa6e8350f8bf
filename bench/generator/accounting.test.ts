import { expect, test } from "vitest";
import { RIGHT } from "./case.ts";
import { generatorWasLimit } from "./fixed-rate.ts";
import { Schedule } from "./schedule.ts";
import { searchRate } from "./search.ts";
import { Timeline } from "./timeline.ts";
import { parseReply } from "./wire.ts";
import { memoryTrend } from "../usage.ts";

test("stages follow each other on one clock", () => {
  const schedule = new Schedule([
    { rate: 4, seconds: 1 },
    { rate: 1, seconds: 2 },
  ]);
  expect([0, 1, 2, 3, 4, 5, 6].map((call) => schedule.dueMs(call))).toEqual([0, 250, 500, 750, 1000, 2000, Infinity]);
});

test.each([
  "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nab\r\n0cd",
  "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5;x=y\r\nab\r\n0\r\n2\r\ncd\r\n0\r\n\r\n",
])("an answer is whole only with its last byte: %j", (text) => {
  for (let length = 0; length < text.length; length++) expect(parseReply(text.slice(0, length))).toBeUndefined();
  expect(parseReply(text)).toEqual({ status: 200, body: "ab\r\n0cd", closes: false });
});

const holdingUpTo = (limit) => async (rate) => ({ rate, calls: 9, right: 9, p99Ms: rate <= limit ? 1 : 100 });

test.each([100, 8000])("the search closes in on the limit from %d", async (startRate) => {
  const { highest, ceiling } = await searchRate(holdingUpTo(1150), startRate, 10);
  expect(highest.rate).toBeLessThanOrEqual(1150);
  expect(ceiling.rate).toBeGreaterThan(1150);
  expect(ceiling.rate / highest.rate).toBeLessThanOrEqual(1.125);
});

test("the search ends where every rate holds, and where none does", async () => {
  expect((await searchRate(holdingUpTo(Infinity), 1, 10)).ceiling).toBeUndefined();
  expect((await searchRate(holdingUpTo(0), 100, 10)).highest).toBeUndefined();
});

test("quick answers do not sustain a rate if one is not right", async () => {
  const search = await searchRate(async (rate) => ({ rate, calls: 9, right: 8, shed: 1, p99Ms: 1 }), 100, 10);
  expect(search.highest).toBeUndefined();
});

test("the generator is the limit when it is busy, or when its lateness is most of the latency", () => {
  expect(generatorWasLimit(0.95, 0.1, 500)).toBe(true);
  expect(generatorWasLimit(0.3, 8, 10)).toBe(true);
  expect(generatorWasLimit(0.3, 8, 500)).toBe(false);
});

test("recovery starts with a whole normal second, not with a lull", () => {
  const timeline = new Timeline(500);
  [900, 1, 900, 1, 1, 1].forEach((latencyMs, at) => timeline.add(RIGHT, at * 500, latencyMs));
  expect(timeline.normalFromMs(10)).toBe(1500);
  timeline.add({ outcome: "shed" }, 2000, 1);
  expect(timeline.normalFromMs(10)).toBeUndefined();
});

test("memory may rise at first and swing, but not keep growing", () => {
  expect(memoryTrend([50, 100, 200, 120, 120, 205]).isFlat).toBe(true);
  expect(memoryTrend([100, 110, 120, 130, 140, 150]).isFlat).toBe(false);
});
