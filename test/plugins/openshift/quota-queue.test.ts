// Faults of a status write that a real API server cannot be made to show on demand.
import { expect, test } from "vitest";
import { ApiError } from "../../../src/kube/api-error.ts";
import { StatusQueue } from "../../../src/plugins/openshift/quota/status-queue.ts";

/** Queues one change for each review, and returns how each ended and which are in the stored quota. */
async function run(reviews) {
  let stored = { metadata: { name: "budget" }, applied: [] };
  const queue = new StatusQueue();
  const cluster = { quotas: { get: () => stored, fetch: async () => stored } };
  const changes = reviews.map(({ remainingMs = 5000, faults = [] }, at) => {
    async function update(quota) {
      if (faults.length > 0) throw faults.shift();
      stored = quota;
    }
    const context = { cluster, remainingMs, write: { status: { update } } };
    return queue.change("budget", context, (quota) => ({ ...quota, applied: [...quota.applied, at] }));
  });
  const ends = await Promise.all(
    changes.map((change) =>
      change.then(
        () => "stored",
        (error) => error.code ?? "failed",
      ),
    ),
  );
  return { ends, applied: stored.applied };
}

const failure = (code) => new ApiError("no", code);

test("conflicts and server faults are tried again, and each change is stored once", async () => {
  expect(await run([{ faults: [409, 409, 409, 409, 503].map(failure) }, {}])).toEqual({
    ends: ["stored", "stored"],
    applied: [0, 1],
  });
});

test("a writer whose caller has hung up fails alone", async () => {
  const reviews = [{}, { remainingMs: 9000, faults: [new Error("the review has ended")] }, {}];
  expect(await run(reviews)).toEqual({ ends: ["stored", "failed", "stored"], applied: [0, 2] });
});

test("a review that is out of time is refused and not charged", async () => {
  const reviews = [{ remainingMs: 500, faults: [failure(409)] }, { remainingMs: 0 }, {}];
  expect(await run(reviews)).toEqual({ ends: [429, 429, "stored"], applied: [2] });
});

test("a forbidden write admits nobody", async () => {
  expect(await run([{ faults: [failure(403)] }])).toEqual({ ends: [403], applied: [] });
});
