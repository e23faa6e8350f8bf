import { expect, onTestFinished, test, vi } from "vitest";
import { runController } from "../../src/background/run-controller.ts";
import { openEngine } from "../../src/simulator/open-engine.ts";
import { policySpec } from "../../src/plan/code.ts";

const MAPS = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
const map = (name, data?) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace: "shop" }, data });

async function running(controller, state = [map("a"), map("b")]) {
  const value = { rules: [], reads: { maps: MAPS }, writes: { maps: { ...MAPS, verbs: ["delete"] } }, controller };
  const plugins = [policySpec({ name: "sweeper", place: "test", source: { value }, config: undefined })];
  const { links, reader, source } = await openEngine({ config: { version: 1 }, plugins, state });
  const [runs, log] = [[], { warn: vi.fn() }];
  const onRun = ({ key, result, isRetry }) => runs.push(`${key.name} ${result}${isRetry ? " again" : ""}`.trim());
  const run = runController({ controller, reads: value.reads, scope: links[0].scope, reader, onRun }, log);
  onTestFinished(reader.follow());
  onTestFinished(() => run.stop());
  return { runs, log, source, stop: () => run.stop() };
}

test("without keys it runs at the start, after a failure and on a change, always with one context", async () => {
  const reconcile = vi.fn().mockRejectedValueOnce(new Error("busy"));
  const { runs, source, stop } = await running({ reconcile });
  await expect.poll(() => runs).toEqual(["error", "success again"]);
  for (const name of ["c", "d"]) source.put(map(name));
  await expect.poll(() => runs).toEqual(["error", "success again", "success"]);
  const [context, ...others] = new Set(reconcile.mock.calls.map(([it]) => it));
  stop();
  expect([others, context.signal.aborted]).toEqual([[], true]);
  await expect(context.write.maps.delete("a", "shop")).rejects.toThrow("aborted");
});

test("every key runs again at the interval", async () => {
  const { runs } = await running({ for: "maps", intervalSeconds: 0.1, reconcile: () => undefined });
  await expect.poll(() => runs.slice(0, 4)).toEqual(["a success", "b success", "a success", "b success"]);
});

test("a change runs its key alone, and a requeue brings it back", async () => {
  const asks = [{ requeueAfterSeconds: 0.01 }];
  const reconcile = ({ cluster }, { name }) => (cluster.maps.get(name, "shop").data ? asks.shift() : undefined);
  const { runs, source } = await running({ for: "maps", reconcile });
  source.put(map("b", { changed: "yes" }));
  await expect.poll(() => runs).toEqual(["a success", "b success", "b requeue", "b success"]);
});

test("a run that never settles loses its key and its means to write", async () => {
  const reconcile = vi.fn().mockReturnValueOnce(new Promise(() => undefined));
  const { runs, log } = await running({ for: "maps", timeoutSeconds: 0.05, reconcile });
  await expect.poll(() => runs).toEqual(["b success", "a timeout", "a success again"]);
  const [[stuck], , [fresh]] = reconcile.mock.calls;
  await expect(stuck.write.maps.delete("a", "shop")).rejects.toThrow("took too long");
  await fresh.write.maps.delete("a", "shop");
  expect(log.warn.mock.calls[0][0]).toEqual({ key: "shop/a", cause: "reconcile did not end within 0.05 s" });
});

test("keys that all fail do not flood the log", async () => {
  const state = Array.from({ length: 50 }, (_, at) => map(`m${at}`));
  const { runs, log } = await running({ for: "maps", reconcile: (_, { name }) => Promise.reject(name) }, state);
  await expect.poll(() => runs.length).toBeGreaterThanOrEqual(50);
  expect(log.warn).toHaveBeenCalledTimes(10);
});
