import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { WorkQueue } from "../../src/background/queue.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"], now: 0 }));
afterEach(() => void vi.useRealTimers());

const UNLIMITED = { runs: Infinity, windowMs: 100 };
const queueOf = (work, more = {}) =>
  new WorkQueue({ work, concurrency: 1, rate: UNLIMITED, backoff: { firstMs: 10, lastMs: 50 }, ...more });

const step = fc.record({ key: fc.constantFrom("a", "b", "c", "d"), how: fc.constantFrom("add", "addRoutine") });

test("in any order of adds, ends and failures, no key overlaps itself, is lost or runs without cause", async () => {
  const inputs = [fc.array(step, { maxLength: 30 }), fc.array(fc.boolean()), fc.integer({ min: 1, max: 3 })] as const;
  const property = fc.asyncProperty(fc.scheduler(), ...inputs, async (scheduler, steps, failures, concurrency) => {
    const [running, owed, fails, faults] = [new Set(), new Set(), [...failures], [] as string[]];
    async function work(key) {
      if (running.has(key)) faults.push(`${key} runs twice at once`);
      if (running.add(key).size > concurrency) faults.push("too many run at once");
      if (!owed.delete(key)) faults.push(`${key} runs without cause`);
      await scheduler.schedule(Promise.resolve());
      running.delete(key);
      if (!fails.shift()) return undefined;
      owed.add(key);
      throw new Error("failed");
    }
    const queue = queueOf(work, { concurrency, rate: { runs: 3, windowMs: 20 } });
    for (const { key, how } of steps) {
      void scheduler.schedule(Promise.resolve()).then(() => {
        // A routine add leaves a failing key to its retry, which may be under way.
        if (how === "addRoutine" && running.has(key)) return;
        owed.add(key);
        queue[how](key);
      });
      void scheduler.schedule(Promise.resolve()).then(() => vi.advanceTimersByTime(7));
    }
    do await scheduler.waitIdle().then(() => vi.advanceTimersByTimeAsync(50));
    while (scheduler.count() + vi.getTimerCount() > 0);
    expect({ faults, owed: [...owed], depth: queue.depth }).toEqual({ faults: [], owed: [], depth: 0 });
  });
  await fc.assert(property, { seed: 10, numRuns: 150 });
});

test("whenever it is closed, nothing starts afterwards, and closing waits for what runs", async () => {
  const property = fc.asyncProperty(fc.scheduler(), fc.array(step), async (scheduler, steps) => {
    let [closed, running, late] = [false, 0, 0];
    async function work() {
      late += Number(closed);
      running++;
      await scheduler.schedule(Promise.resolve());
      running--;
      return 5;
    }
    const queue = queueOf(work, { concurrency: 2 });
    for (const { key, how } of steps) void scheduler.schedule(Promise.resolve()).then(() => queue[how](key));
    const closing = scheduler.schedule(Promise.resolve()).then(() => ((closed = true), queue.close()));
    expect(await scheduler.waitFor(closing.then(() => running))).toBe(0);
    await scheduler.waitIdle();
    expect([late, vi.getTimerCount()]).toEqual([0, 0]);
  });
  await fc.assert(property, { seed: 11, numRuns: 100 });
});

test("many adds during a run cause one more", async () => {
  const work = vi.fn(async () => undefined);
  const queue = queueOf(work);
  for (let at = 0; at < 5; at++) queue.add("a");
  queue.addRoutine("a");
  await queue.idle();
  expect(work).toHaveBeenCalledTimes(2);
});

test("a key's backoff doubles up to its limit, spares other keys, and ends with a success", async () => {
  const starts = { bad: [], good: [] };
  const queue = queueOf(async (key) => {
    if (starts[key].push(Date.now()) !== 6 && key === "bad") throw new Error("failed");
  });
  queue.add("bad");
  await vi.advanceTimersByTimeAsync(35);
  queue.addRoutine("bad");
  queue.add("good");
  await vi.advanceTimersByTimeAsync(965);
  queue.add("bad");
  await vi.advanceTimersByTimeAsync(10);
  expect(starts).toEqual({ bad: [0, 10, 30, 70, 120, 170, 1000, 1010], good: [35] });
});

test("a key comes back after the time that its last run asked for, however long", async () => {
  const [starts, asks] = [[] as number[], [100, 100, 2 ** 40]];
  const queue = queueOf(async () => (starts.push(Date.now()), asks.shift()));
  queue.add("a");
  await vi.advanceTimersByTimeAsync(30);
  queue.add("a");
  await vi.advanceTimersByTimeAsync(10_000);
  expect(starts).toEqual([0, 30, 130]);
});

test("the rate is bounded, and a change goes before a sweep", async () => {
  const starts: string[] = [];
  const queue = queueOf(async (key) => void starts.push(`${key}@${Date.now()}`), { rate: { runs: 2, windowMs: 100 } });
  for (const key of "abcde") queue.addRoutine(key);
  await vi.advanceTimersByTimeAsync(50);
  queue.add("e");
  await vi.advanceTimersByTimeAsync(1000);
  expect(starts).toEqual(["a@0", "b@0", "e@100", "c@100", "d@200"]);
});
