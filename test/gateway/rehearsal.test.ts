import { expect, onTestFinished, test } from "vitest";
import { filesIn, startRecording } from "../recording/support.ts";
import { vap } from "../support/admission-policies.ts";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";

const WARM = { logLevel: "debug", startup: { warmUpSeconds: 30 } };
const counting = pluginSource(`
  calls: { count: 0 },
  mutate() { this.calls.count++; },
  validate(_, { warn }) { warn("call " + ++this.calls.count); }`);

const linesOf = (gateway) =>
  gateway
    .logs()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const admittedBy = (gateway) => linesOf(gateway).find(({ admitted }) => admitted !== undefined)?.admitted;

async function expectNoTrace(gateway) {
  await expect.poll(() => admittedBy(gateway)).toBeGreaterThan(100);
  const page = (await gateway.probe("/metrics")).text;
  const counts =
    /^sluice_(?:reviews|review|plugin|batch|queue_wait|decisions|timeouts|worker|recording)_\S*(?:total|count)\b.* [1-9]/gm;
  expect(page.match(counts)).toBeNull();
  expect(page).not.toMatch(/plugin="(mutate|validate)-\d/);
  expect(linesOf(gateway).filter(({ level, msg }) => msg === "decision" || /warn|error/.test(level))).toEqual([]);
}

test("no plugin, metric, log or recording sees the warm-up, and the first review counts", async () => {
  const gateway = await startRecording({ config: WARM, plugins: { counting } });
  await expectNoTrace(gateway);
  expect(filesIn(gateway.directory)).toEqual([]);
  expect((await gateway.review("/validate", { object: pod() })).warnings).toEqual(["call 1"]);
  const metric = await gateway.metrics();
  expect(["reviews_total", "batch_size_count", "queue_wait_seconds_count"].map((it) => metric(`sluice_${it}`))).toEqual(
    [1, 1, 1],
  );
});

test("it warms two workers for built-in and CEL policies, which then judge as ever", async () => {
  const files = { "policies.json": { apiVersion: "v1", kind: "List", items: vap("never", "false") } };
  const gateway = await startGateway({
    config: { ...WARM, profiles: ["openshift"], policies: ["policies.json"] },
    files,
    workers: 2,
  });
  onTestFinished(() => gateway.stop());
  await expectNoTrace(gateway);
  const object = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "any", namespace: "shop" } };
  expect(await gateway.review("/validate", { object })).toMatchObject({ allowed: false, code: 422 });
});

test("a replica that warms up is unready, judges real reviews by its own plan, and can be stopped", async () => {
  const plugins = { own: pluginSource(`validate(_, { deny }) { deny("no"); }`) };
  const gateway = await startGateway({ config: WARM, plugins, workers: 4, ready: false });
  onTestFinished(() => gateway.stop());
  await expect.poll(async () => (await gateway.probe("/readyz")).text).toContain("warming up");
  expect(await gateway.review("/validate", { object: pod() })).toMatchObject({ allowed: false, message: "own: no" });
  expect((await gateway.stop()).code).toBe(0);
  expect(gateway.logs()).not.toMatch(/"level":"(warn|error)"/);
});

test("a warm-up that is cut short ends in a ready replica", async () => {
  const gateway = await startGateway({ config: { ...WARM, startup: { warmUpSeconds: 0.05 } }, plugins: { counting } });
  onTestFinished(() => gateway.stop());
  await expect.poll(() => admittedBy(gateway)).toBeDefined();
  expect((await gateway.review("/validate", { object: pod() })).warnings).toEqual(["call 1"]);
  expect((await gateway.metrics())("sluice_reviews_total")).toBe(1);
});
