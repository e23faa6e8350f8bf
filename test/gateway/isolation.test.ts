import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";

const map = (name, more = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "shop" },
  ...more,
});

const PRELUDE = `import { existsSync } from "node:fs";
  import { setTimeout } from "node:timers/promises";
  import { threadId } from "node:worker_threads";
  const isOpen = () => existsSync(new URL("go", import.meta.url));
  const untilOpen = async () => { while (!isOpen()) await setTimeout(10); };`;

/** Judges ConfigMaps, and tells on which thread. One named `held` waits for the file `go`. */
const HEALTHY = `${PRELUDE} ${pluginSource(
  `async validate({ name }, { warn }) { warn(threadId); if (name === "held") { console.log("holding"); await untilOpen(); } }`,
  { resources: ["configmaps"] },
)}`;

async function gatewayWith(members, { config = {}, top = "", ...options } = {}) {
  const faulty = `${PRELUDE} ${top} ${pluginSource(members)}`;
  const gateway = await startGateway({ config, plugins: { healthy: HEALTHY, faulty }, ...options });
  onTestFinished(() => gateway.stop("SIGKILL"));
  const send = (object, timeout = "60s", more = {}) =>
    gateway.review(`/validate?timeout=${timeout}`, { object, ...more });
  return {
    ...gateway,
    send,
    threadOf: async (object) => (await send(object)).warnings[0],
    write: (name, text = "") => writeFileSync(join(gateway.folder, name), text),
    metric: (name, labels?) => expect.poll(async () => (await gateway.metrics())(name, labels)),
  };
}

test.each([
  ["stuck", "for (;;);"],
  ["exit", "process.exit();"],
  ["memory", "for (const kept = new Map(); ; ) kept.set(kept.size, [kept.size]);"],
])("after one fault (%s), a plugin's next faults leave the others' reviews alone", async (cause, misdeed) => {
  const gateway = await gatewayWith(
    `validate({ name }, { warn }) { warn(threadId); if (name === "bad") { ${misdeed} } }`,
    {
      config: { limits: { workerHeapMiB: 64 } },
    },
  );
  const misbehave = async () => {
    const replaced = (await gateway.metrics())("sluice_worker_replacements_total");
    expect(await gateway.send(pod("bad"), cause === "stuck" ? "2s" : "60s")).toMatchObject({ allowed: false });
    await gateway.metric("sluice_worker_replacements_total", { cause, plugin: "faulty" }).toBe(replaced + 1);
  };
  await misbehave();
  await gateway.metric("sluice_plugin_isolated", { plugin: "faulty" }).toBe(1);
  expect(gateway.logs()).toMatch(/"plugin":"faulty".*apart/);
  expect(await gateway.threadOf(pod("fine"))).not.toBe(await gateway.threadOf(map("a")));

  const held = gateway.send(map("held"));
  await expect.poll(gateway.logs).toContain("holding");
  await misbehave();
  gateway.write("go");
  expect(await held).toMatchObject({ allowed: true });
  expect(gateway.logs().match(/holding/g)).toHaveLength(1);
});

test("a plugin stays apart through a reload, is not waited for where it is exempt, and is readmitted with new code", async () => {
  const gateway = await gatewayWith(
    `validate({ name }, { warn }) { warn(threadId); if (name === "bad") process.exit(); }`,
  );
  await gateway.send(pod("bad"));
  await gateway.metric("sluice_plugin_isolated").toBe(1);
  const plugins = ["faulty", "healthy"].map((name) => ({ name, module: `${name}.mjs` }));
  const exemptions = [{ reason: "on call", users: ["bob"] }];
  gateway.write("config.json", JSON.stringify({ version: 1, plugins, exemptions }));
  await expect.poll(async () => (await gateway.send(pod(), "60s", { user: "bob" })).auditAnnotations).toBeDefined();
  expect(await gateway.threadOf(pod())).not.toBe(await gateway.threadOf(map("a")));

  gateway.write("faulty.mjs", `${PRELUDE} ${pluginSource("validate: (_, { warn }) => warn(threadId)")}`);
  await gateway.metric("sluice_plugin_isolated").toBe(0);
  await expect.poll(async () => (await gateway.threadOf(pod())) === (await gateway.threadOf(map("a")))).toBe(true);
});

test.each([
  ["a Map that doubles past the limit", "for (let left = 200_000; left > 0; left--) kept.set(kept.size, left);"],
  ["buffers", "kept.set(kept.size, Buffer.alloc(8 << 20, 1));"],
])("a plugin that leaks %s is named, and costs neither the process nor another's review", async (_, leak) => {
  const gateway = await gatewayWith(`validate() { ${leak} }`, {
    top: "const kept = new Map();",
    config: { limits: { workerHeapMiB: 64 } },
  });
  while ((await gateway.metrics())("sluice_worker_replacements_total") < 2) {
    await gateway.send(pod());
    expect(await gateway.send(map("a"))).toMatchObject({ allowed: true });
  }
  const metric = await gateway.metrics();
  expect(metric("sluice_worker_replacements_total", { cause: "memory", plugin: "faulty" })).toBeGreaterThanOrEqual(2);
  expect([metric("sluice_plugin_isolated"), metric("sluice_plugin_isolated", { plugin: "faulty" })]).toEqual([1, 1]);
});

test("a review that gathers buffers without end is refused", async () => {
  const gateway = await gatewayWith(
    "async validate() { for (const kept = []; kept.length < 200; await setTimeout(20)) kept.push(Buffer.alloc(4 << 20, 1)); }",
    { config: { limits: { workerHeapMiB: 64 } } },
  );
  expect(await gateway.send(pod())).toMatchObject({ code: 500, message: "the plugin faulty ran out of memory" });
});

test("reviews that wait for one plugin leave room for the others'", async () => {
  const gateway = await gatewayWith("validate: untilOpen", { config: { limits: { maxQueuedRequests: 8 } } });
  const waiting = Array.from({ length: 6 }, () => gateway.send(pod()));
  await expect.poll(gateway.logs).toContain("too many wait for faulty");
  const crowdedOut = { http: 200, allowed: false, code: 429, message: expect.stringContaining("the plugin faulty") };
  expect(await gateway.send(pod())).toMatchObject(crowdedOut);
  expect(await gateway.send(map("a"))).toMatchObject({ allowed: true });
  await gateway.metric("sluice_reviews_total", { verdict: "overloaded" }).toBe(1);

  gateway.write("go");
  expect((await Promise.all(waiting)).map(({ allowed }) => allowed)).toEqual(Array(6).fill(true));
  await expect.poll(() => gateway.send(pod())).toMatchObject({ allowed: true });
});

test("a derived value that outlasts its review is built once, and serves the next", async () => {
  const gateway = await gatewayWith(`validate: (_, { derive, warn }) => warn(derive(slow))`, {
    top: `function slow() { console.log("building"); while (!isOpen()); return "built"; }`,
  });
  expect(await gateway.send(pod(), "1s")).toMatchObject({ code: 504 });
  expect(await gateway.send(pod(), "2s")).toMatchObject({ code: 504 });
  expect(await gateway.send(map("a"))).toMatchObject({ allowed: true });
  gateway.write("go");
  expect(await gateway.send(pod())).toMatchObject({ warnings: ["built"] });
  await gateway.metric("sluice_worker_replacements_total").toBe(0);
});

test("large bodies get a worker of their own, and cannot take all the room", async () => {
  const gateway = await gatewayWith("validate() {}", { config: { limits: { maxBodyMiB: 7, maxQueuedMiB: 7 } } });
  const large = (name) => map(name, { data: "x".repeat(2.3e6) });
  const held = [gateway.send(large("held")), gateway.send(large("held"))];
  await expect.poll(() => gateway.logs().match(/holding/g)?.length).toBe(2);
  expect(await gateway.send(large("third"))).toMatchObject({ http: 429 });
  const usual = await gateway.threadOf(map("a"));
  gateway.write("go");
  expect((await Promise.all(held)).filter(({ warnings }) => warnings[0] !== usual)).toHaveLength(1);
  expect(await gateway.threadOf(large("later"))).not.toBe(usual);
});

test("every timeout is counted, whether the worker or the front sees it first", async () => {
  const gateway = await gatewayWith(
    `validate: ({ name }, { signal }) => setTimeout(60_000, 0, name === "heeds" ? { signal } : {})`,
  );
  const answers = await Promise.all(
    ["heeds", "heeds", "heeds", "ignores"].map((name) => gateway.send(pod(name), "2s")),
  );
  expect(answers.map(({ code }) => code)).toEqual([504, 504, 504, 504]);
  await gateway.metric("sluice_timeouts_total", { plugin: "faulty" }).toBe(4);
  await gateway.metric("sluice_reviews_total", { verdict: "timeout" }).toBe(4);
});
