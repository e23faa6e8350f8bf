import { createServer } from "node:http";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest, admissionReview } from "../support/requests.ts";

const moody = pluginSource(
  `validate({ name, object }, { deny, warn }) {
    if (name === "throws") throw new Error("it read hunter2");
    if (name === "hangs") return new Promise(() => {});
    if (name === "warned") warn("mind");
    if (name.startsWith("bad")) deny("no\\n" + atob(object.data?.password ?? ""));
  }`,
  { resources: ["pods", "secrets"] },
);

async function started(config = {}, more = {}) {
  const gateway = await startGateway({ plugins: { moody }, config, ...more });
  onTestFinished(() => gateway.stop("SIGKILL"));
  const lines = () =>
    gateway
      .logs()
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { ...gateway, lines, decisions: () => lines().filter(({ msg }) => msg === "decision") };
}

const TRACE = "1".repeat(32);
const traced = (gateway, input) =>
  gateway.post("/validate", JSON.stringify(admissionReview(admissionRequest(input))), {
    headers: { traceparent: `00-${TRACE}-${"2".repeat(16)}-01` },
  });

test("each refusal, exemption and fault has a line that names who and what, and holds no secret", async () => {
  const gateway = await started({ exemptions: [{ reason: "ticket 7", users: ["robot"] }] });
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "bad", namespace: "shop" },
    data: { password: btoa("hunter2-and-more") },
  };
  expect(await gateway.review("/validate", { object: pod("warned") })).toMatchObject({ warnings: ["mind"] });
  const { body } = await traced(gateway, { object: secret, user: "ann" });
  expect(body.response.status.message).toBe("moody: no\nhunter2-and-more");
  await gateway.review("/validate", { object: pod("bad"), user: "robot" });
  await gateway.review("/validate", { object: pod("throws") });
  await gateway.review("/validate?timeout=1s", { object: pod("hangs"), user: "bob" });
  await expect.poll(gateway.decisions).toMatchObject([
    {
      decision: "refused",
      policy: "moody",
      user: "ann",
      resource: "secrets",
      namespace: "shop",
      name: "bad",
      uid: body.response.uid,
      traceId: TRACE,
    },
    { decision: "exempted", policy: "moody", user: "robot", message: "ticket 7" },
    { decision: "failed", policy: "moody", name: "throws", code: 500 },
    { decision: "failed", policy: "moody", name: "hangs", user: "bob", code: 504 },
  ]);
  expect(gateway.logs()).not.toContain("hunter2");
});

test("past its rate lines are dropped and counted, and admissions are logged by a sample", async () => {
  const gateway = await started({ decisionLog: { maxPerSecond: 2, sampleRatio: 1 } });
  await gateway.review("/validate", { object: pod() });
  await Promise.all(Array.from({ length: 40 }, () => gateway.review("/validate", { object: pod("bad") })));
  const dropped = async () => (await gateway.metrics())("sluice_decisions_dropped_total");
  await expect.poll(async () => (await dropped()) + gateway.decisions().length).toBe(41);
  expect(await dropped()).toBeGreaterThan(0);
  expect(gateway.decisions()[0]).toMatchObject({ decision: "allowed", name: "web" });
});

test("one plugin can be listed twice", async () => {
  const listed = (level, more) => ({ name: "pod-security", config: { level }, ...more });
  const gateway = await started({
    plugins: [listed("baseline"), listed("restricted", { as: "strict", mode: "warn" })],
  });
  const hostPid = pod("web", { spec: { ...pod().spec, hostPID: true } });
  expect(await gateway.review("/validate", { object: pod() })).toMatchObject({
    allowed: true,
    warnings: [expect.stringMatching(/^strict would refuse/)],
  });
  expect((await gateway.review("/validate", { object: hostPid })).message).toMatch(/^pod-security: .*baseline/);
});

test("OpenTelemetry's variables turn tracing on and name the service", async () => {
  const posts = [];
  const collector = createServer(async (request, reply) => {
    posts.push({ url: request.url, tenant: request.headers.tenant, body: await json(request) });
    reply.end("{}");
  }).listen(0, "127.0.0.1");
  await once(collector, "listening");
  onTestFinished(() => void collector.close());
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    OTEL_EXPORTER_OTLP_HEADERS: "tenant=shop",
    OTEL_SERVICE_NAME: "gate",
    OTEL_TRACES_SAMPLER: "always_on",
  };
  await (await started({}, { env })).review("/validate", { object: pod() });
  await expect.poll(() => posts).toMatchObject([{ url: "/v1/traces", tenant: "shop" }]);
  expect(posts[0].body.resourceSpans[0].resource.attributes).toContainEqual({
    key: "service.name",
    value: { stringValue: "gate" },
  });
});

test("a secret that is longer than a message stays out of the line", async () => {
  const gateway = await started();
  const data = { password: btoa("hunter2-".repeat(1000)) };
  const object = { apiVersion: "v1", kind: "Secret", metadata: { name: "bad", namespace: "shop" }, data };
  await gateway.review("/validate", { object });
  await expect.poll(gateway.decisions).toMatchObject([{ message: "no\nsluice-removed-1" }]);
});

test.each(["warn", "audit"])("what pod-security's label %s finds has a line", async (label) => {
  const plugins = [{ name: "pod-security", config: { level: "privileged", namespaceLabels: true } }];
  const state = [namespace("shop", { labels: { [`pod-security.kubernetes.io/${label}`]: "restricted" } })];
  const gateway = await started({ plugins }, { state });
  expect((await gateway.review("/validate", { object: pod() })).allowed).toBe(true);
  await expect.poll(gateway.decisions).toMatchObject([{ decision: "would-refuse", policy: "pod-security" }]);
});

test("refusals that come one by one to a resting gateway each find the log's rate renewed", async () => {
  const config = {
    decisionLog: { maxPerSecond: 1 },
    plugins: [{ name: "pod-security", config: { level: "baseline" } }],
  };
  const gateway = await started(config, { plugins: {} });
  for (let count = 0; count < 4; count++) {
    await sleep(1100);
    await gateway.review("/validate", { object: pod("web", { spec: { ...pod().spec, hostPID: true } }) });
  }
  await expect.poll(() => gateway.decisions().length).toBe(4);
});
