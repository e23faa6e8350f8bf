import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest, admissionReview } from "../support/requests.ts";

const FAULTY = pluginSource(`
  writes: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps", verbs: ["create"] } },
  validate({ name }, context) {
    const after = (ms, then) => new Promise((resolve) => setTimeout(() => resolve(then?.()), ms));
    const spin = () => { for (;;); };
    return {
      refuse: () => context.deny("rightly refused"),
      wait: () => after(300),
      slow() { for (const end = Date.now() + 1500; Date.now() < end; ); },
      throw() { throw new Error("broken"); },
      "throw-in-timer": () => after(1, () => { throw new Error("broken"); }),
      "reject-astray": () => (Promise.reject(new Error("broken")), new Promise(() => {})),
      hang: () => new Promise(() => {}),
      spin,
      "spin-after-await": () => after(1).then(spin),
      async "spin-on-promises"() { for (;;) await null; },
      "spin-on-ticks": () => new Promise(function again() { process.nextTick(again); }),
      async "many-promises"() { for (let left = 50_000; left > 0; left--) await null; },
      exit: () => process.exit(1),
      "exit-after-await": () => after(1).then(() => process.exit(0)),
      leak() { for (const kept = []; ; ) kept.push(new Array(1e4).fill(kept.length)); },
      "leak-buffers"() { (globalThis.kept ??= []).push(Buffer.alloc(80 << 20)); },
      async "write-then-hang"() {
        await context.write.maps.create({ metadata: { name: "once" } });
        console.log("has written");
        await new Promise(() => {});
      },
    }[name]?.();
  }`);

let gateway;

beforeAll(async () => {
  gateway = await startGateway({
    config: { limits: { workerHeapMiB: 64, maxQueueWaitMs: 60_000 } },
    plugins: { innocent: pluginSource("validate() {}"), faulty: FAULTY },
  });
});
afterAll(() => gateway.stop());

const review = (name, timeout = "30s") => gateway.review(`/validate?timeout=${timeout}`, { object: pod(name) });
const neighbours = () => ["fine", "refuse", "wait", "fine", "refuse"].map((name) => review(name));
const rightly = [{ allowed: true }, { code: 403 }, { allowed: true }, { allowed: true }, { code: 403 }];

test.each([
  ["throw", 500, "failed: broken"],
  ["throw-in-timer", 500, "failed: broken"],
  ["reject-astray", 500, "failed: broken"],
  ["hang", 504, "deadline"],
  ["exit", 500, "ended its worker"],
  ["exit-after-await", 500, "ended its worker"],
  ["leak", 500, "out of memory"],
  ["spin", 504, "deadline"],
  ["spin-after-await", 504, "deadline"],
  ["spin-on-promises", 504, "deadline"],
  ["spin-on-ticks", 504, "deadline"],
])("a plugin that does %s costs only its own request", async (fault, code, cause) => {
  await review("fine");
  const before = await gateway.metrics();
  const answers = await Promise.all([...neighbours(), review(fault, code === 504 ? "2s" : "30s"), ...neighbours()]);
  const own = {
    http: 200,
    allowed: false,
    code,
    message: expect.stringMatching(new RegExp(`the plugin faulty .*${cause}`)),
  };
  expect(answers).toMatchObject([...rightly, own, ...rightly]);

  const after = await gateway.metrics();
  const grown = (name, labels?) => after(name, labels) - before(name, labels);
  expect(grown("sluice_reviews_total")).toBe(11);
  expect(grown("sluice_plugin_calls_total", { plugin: "innocent" })).toBeGreaterThanOrEqual(11);
  expect(grown("sluice_timeouts_total", { plugin: "faulty" })).toBe(code === 504 ? 1 : 0);
  if (/^(spin|exit|leak)/.test(fault)) {
    const replaced = (metrics) => metrics("sluice_worker_replacements_total", { plugin: "faulty" });
    await expect.poll(async () => replaced(await gateway.metrics())).toBe(replaced(before) + 1);
  } else {
    expect(grown("sluice_worker_replacements_total")).toBe(0);
  }
  expect((await gateway.probe("/readyz")).status).toBe(200);
});

test.each(["slow", "many-promises"])("a busy plugin (%s) is given its whole deadline", async (name) => {
  expect(await Promise.all([review(name), ...neighbours()])).toMatchObject([{ allowed: true }, ...rightly]);
});

test("more spinning requests than there are stand-ins still leave room for the others", async () => {
  const leaving = new AbortController();
  const body = JSON.stringify(admissionReview(admissionRequest({ object: pod("spin") })));
  const spinning = Array.from({ length: 5 }, () =>
    gateway.post("/validate?timeout=60s", body, { signal: leaving.signal }).catch(() => ({})),
  );
  await expect.poll(gateway.logs).toMatch(/"cause":"stuck"/);
  expect(await Promise.all(neighbours())).toMatchObject(rightly);
  leaving.abort();
  for (const { body: answer } of await Promise.all(spinning)) expect(answer?.response.allowed).not.toBe(true);
  await expect.poll(async () => (await gateway.metrics())("sluice_queued_requests")).toBe(0);
});

test("a worker that hoards buffers is replaced, and no request fails", async () => {
  const replaced = async () => (await gateway.metrics())("sluice_worker_replacements_total", { cause: "memory" });
  const before = await replaced();
  expect(await review("leak-buffers")).toMatchObject({ allowed: true });
  await expect.poll(replaced).toBe(before + 1);
  expect(await Promise.all(neighbours())).toMatchObject(rightly);
});

test("a review that has written is refused rather than run again", async () => {
  const alone = await startGateway({ plugins: { faulty: FAULTY } });
  const written = alone.review("/validate?timeout=30s", { object: pod("write-then-hang") });
  await expect.poll(alone.logs).toContain("has written");
  await alone.review("/validate", { object: pod("exit") });
  expect(await written).toMatchObject({ allowed: false, code: 500, message: expect.stringContaining("after a write") });
  expect((await alone.stop()).stderr.match(/has written/g)).toHaveLength(1);
});

test("a worker whose plugin declares other reads than at the start does not serve", async () => {
  const fickle = `import { existsSync } from "node:fs";
    const resource = existsSync(new URL("changed", import.meta.url)) ? "services" : "pods";
    ${pluginSource(`reads: { it: { apiVersion: "v1", kind: "Pod", resource } }, validate: () => process.exit()`)}`;
  const alone = await startGateway({ plugins: { fickle } });
  onTestFinished(() => alone.stop("SIGKILL"));
  writeFileSync(join(alone.folder, "changed"), "");
  await alone.review("/validate", { object: pod() });
  await expect
    .poll(() => alone.probe("/readyz"))
    .toEqual({ status: 503, text: expect.stringContaining("other rules or reads") });
});

test("a denial that comes after its hook has ended is logged", async () => {
  const alone = await startGateway({
    plugins: { late: pluginSource(`validate: (_, { deny }) => void setTimeout(deny, 1, "no")`) },
  });
  onTestFinished(() => alone.stop());
  await alone.review("/validate", { object: pod() });
  await expect.poll(alone.logs).toMatch(/"plugin":"late".*after its hook had ended/);
});

test.each(["spin", "hang", "exit", "throw-in-timer"])(
  "a trial that does %s leaves the verdict to the others",
  async (fault) => {
    const alone = await startGateway({
      files: { "trial.mjs": FAULTY.replace("validate(", "mutate(") },
      config: { plugins: [{ name: "trial", module: "trial.mjs", mode: "warn" }] },
      plugins: { stamp: pluginSource("mutate({ object }) { object.stamp = 1; }") },
    });
    onTestFinished(() => alone.stop("SIGKILL"));
    // The second time, a plugin that has stalled or exited runs apart.
    for (let round = 0; round < 2; round++) {
      const verdict = await alone.review("/mutate?timeout=2s", { object: pod(fault) });
      expect(verdict).toMatchObject({ allowed: true, patch: [{ path: "/stamp" }] });
    }
  },
);
