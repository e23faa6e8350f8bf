import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { bytesIn, filesIn, recordsIn, scratch, startRecording } from "./support.ts";

const MIB = 2 ** 20;
const large = (name, bytes) => ({ object: pod(name, { padding: "x".repeat(bytes) }) });
const counted = (gateway, name, labels) =>
  expect.poll(async () => (await gateway.metrics())(`sluice_recording_${name}_total`, labels));

test("reviews are recorded with their verdicts, in private files, up to the last before a shutdown", async () => {
  const rule = pluginSource(`
    mutate({ object }) { object.spec.big = 9007199254740993n; },
    async validate({ name }, { deny, warn }) {
      warn("seen");
      if (name === "bad") deny("no");
      if (name === "broken") throw new Error("oops");
    }`);
  const gateway = await startRecording({ plugins: { rule } });
  await gateway.review("/mutate", { object: pod() });
  for (const name of ["good", "bad", "broken"]) await gateway.review("/validate", { object: pod(name) });
  expect((await gateway.stop()).code).toBe(0);

  const [mutated, good, bad, broken, ...more] = recordsIn(gateway.directory);
  expect(mutated).toMatchObject({ phase: "mutate", path: "/mutate", plugins: ["rule"], removed: [] });
  expect(mutated.request.object).toEqual(pod());
  expect(mutated.verdict.patch).toEqual([{ op: "add", path: "/spec/big", value: 9007199254740993n }]);
  expect(good.verdict).toEqual({ allowed: true, warnings: ["seen"] });
  expect(bad.verdict.refusal).toEqual({ code: 403, message: "rule: no", plugin: "rule" });
  expect(broken.verdict.refusal).toMatchObject({ code: 500, plugin: "rule", fault: "error" });
  expect(more).toEqual([]);
  const modes = [gateway.directory, ...filesIn(gateway.directory)].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600]);
});

test("a verdict that comes too late is recorded as the time-out that the caller got", async () => {
  const slow = pluginSource("validate: () => new Promise((resolve) => setTimeout(resolve, 2500))");
  const gateway = await startRecording({ plugins: { slow } });
  expect((await gateway.review("/validate?timeout=2s", { object: pod() })).code).toBe(504);
  await counted(gateway, "reviews").toBe(1);
  expect(recordsIn(gateway.directory)[0].verdict.refusal).toMatchObject({ plugin: "slow", fault: "timeout" });
});

test("a sample is taken, and a reload turns recording on in a folder beside the config", async () => {
  const gateway = await startGateway();
  onTestFinished(() => gateway.stop("SIGKILL"));
  await gateway.review("/validate", { object: pod("before") });
  const config = { version: 1, recording: { directory: "kept", sampleRatio: 0.5 } };
  writeFileSync(join(gateway.folder, "config.json"), JSON.stringify(config));
  await expect.poll(gateway.logs).toContain("reloaded the config");
  for (let sent = 0; sent < 200; sent++) await gateway.review("/validate", { object: pod() });
  writeFileSync(join(gateway.folder, "config.json"), '{ "version": 1 }');
  await expect.poll(() => gateway.logs().match(/reloaded the config/g).length).toBe(2);

  // Seven standard deviations either way.
  await counted(gateway, "reviews").toBeGreaterThan(50);
  const names = recordsIn(join(gateway.folder, "kept")).map(({ request }) => request.name);
  expect(names.length).toBeLessThan(150);
  expect(names).not.toContain("before");
});

test("two replicas and a restart keep one folder within its bound, and the newest reviews stay", async () => {
  const recording = { directory: scratch({ "notes.txt": "" }), maxMiB: 1 };
  for (const replicas of [2, 1]) {
    const gateways = await Promise.all(Array.from({ length: replicas }, () => startRecording({ recording })));
    for (let at = 0; at < 60; at++)
      await Promise.all(gateways.map((gateway) => gateway.review("/validate", large(`p${replicas}-${at}`, 10_000))));
    await Promise.all(gateways.map((gateway) => gateway.stop()));
    expect(bytesIn(recording.directory)).toBeLessThanOrEqual(MIB);
    expect(bytesIn(recording.directory)).toBeGreaterThan(MIB * 0.8);
  }
  const names = recordsIn(recording.directory).map(({ request }) => request.name);
  expect(names.filter((name) => name.startsWith("p1-"))).toHaveLength(60);
  expect(readFileSync(join(recording.directory, "notes.txt"), "utf8")).toBe("");
});

test("what cannot be written or queued is dropped and counted, and fails no review", async () => {
  const directory = join(scratch({ taken: "a file" }), "taken");
  const gateway = await startRecording({ recording: { directory, maxMiB: 1, maxQueuedMiB: 1 } });
  for (const bytes of [10, 0.7 * MIB, 2 * MIB])
    expect((await gateway.review("/validate", large("web", bytes))).allowed).toBe(true);
  for (const cause of ["disk", "size", "queue"]) await counted(gateway, "dropped", { cause }).toBe(1);
  expect(gateway.logs()).toContain("cannot write the recording");

  rmSync(directory);
  await gateway.review("/validate", { object: pod() });
  await counted(gateway, "reviews").toBe(1);
  await counted(gateway, "bytes").toBeGreaterThan(100);
});
