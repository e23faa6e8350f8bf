import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
// The built one, since it starts a thread.
import { Watcher } from "../../../dist/src/gateway/watcher/handle.js";
import { createLogger } from "../../../src/base/log.ts";
import { SnapshotReader } from "../../../src/snapshot/reader.ts";
import { needOf } from "../../snapshot/support.ts";
import { folderWith } from "../../support/gateway.ts";

const maps = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
const config = { snapshot: { maxMiB: 32, maxStaleSeconds: 60 }, limits: { workerHeapMiB: 64 }, logLevel: "silent" };

async function started() {
  const folder = folderWith({
    "state.json": { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "x" } },
  });
  const thread = once(process, "worker");
  const watcher = await Watcher.start({ state: join(folder, "state.json") }, config, createLogger("silent"));
  onTestFinished(() => watcher.close().then(() => rmSync(folder, { recursive: true })));
  await watcher.hold([{ needs: [needOf(maps)] }], config);
  await watcher.settled([needOf(maps)], new AbortController().signal);
  const reader = new SnapshotReader(watcher.memory, 0);
  const read = () => (reader.catchUp(), reader.table(maps).list());
  expect([watcher.unready(), watcher.dead(), read().length]).toEqual([[], [], 1]);
  return { watcher, read, thread: (await thread)[0] };
}

test("a watcher that ends fails both probes and every read", async () => {
  const { watcher, read, thread } = await started();
  await thread.terminate();
  expect([watcher.unready(), watcher.dead()]).toEqual([["the watcher has ended"], ["the watcher has ended"]]);
  expect(read).toThrow("stale");
});

test("a silent watcher fails readiness and every read, then liveness, until it is heard again", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { watcher, read } = await started();
  // No report can arrive within this turn.
  vi.advanceTimersByTime(10_000);
  expect([watcher.unready(), watcher.dead()]).toEqual([["the watcher has fallen silent"], []]);
  expect(read).toThrow("stale");
  vi.advanceTimersByTime(20_000);
  expect(watcher.dead()).toEqual(["the watcher has fallen silent"]);
  vi.useRealTimers();
  await expect.poll(() => [watcher.unready(), watcher.dead()]).toEqual([[], []]);
  expect(read()).toHaveLength(1);
});
