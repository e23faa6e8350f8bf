import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { nowMs } from "../../../src/base/clock.ts";
import { Dispatcher } from "../../../src/gateway/pool/dispatcher.ts";
import { Ledger } from "../../../src/gateway/pool/ledger.ts";

/** With no worker, each wait runs out. */
function dispatching() {
  const ledger = Object.assign(new Ledger(1 << 20, () => undefined), { maxRequests: 100 });
  const batches = [];
  const dispatcher = new Dispatcher(ledger, (size) => batches.push(size), expect.unreachable);
  const wait = vi.spyOn(ledger.queue.hatch, "wait");
  function arrive(queuedMs) {
    const entry = ledger.add({ connection: {}, abandon() {} }, 0, [Buffer.from("{}")], 2, 0);
    dispatcher.add({ ...entry, queuedMs });
    return entry;
  }
  return { ledger, batches, wait, arrive };
}

test.each([
  [4, 1],
  [5, 0],
])("%i reviews that come together are one batch, for which the front waits %i times", async (count, waits) => {
  const { batches, wait, arrive } = dispatching();
  for (let at = 0; at < count; at++) arrive(0);
  await nextTurn();
  await nextTurn();
  expect(batches).toEqual([count]);
  expect(wait).toHaveBeenCalledTimes(waits);
});

test("after a wait in vain the front does without for a while", () => {
  const { ledger, batches, wait, arrive } = dispatching();
  const startedMs = nowMs();
  const waitsAfter = (ms) => (ledger.abandon(arrive(startedMs + ms)), wait.mock.calls.length);
  expect([0, 10, 1000].map(waitsAfter)).toEqual([1, 1, 2]);
  expect(batches).toEqual([1, 1, 1]);
});
