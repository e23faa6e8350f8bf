// What the registered webhooks make of versions, trials, exemptions, strangers and roll-outs, on a real API server.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startBalancer } from "../../harness/balancer.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";

const CONFIGURATION = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice";
const lease = { durationSeconds: 3 };

let cluster;
const running = [];

beforeAll(async () => {
  cluster = await startCluster();
  for (const it of [
    namespace("sluice"),
    namespace("shop"),
    namespace("by-name"),
    namespace("by-label", { labels: { tier: "own", zone: "a" } }),
    namespace("half", { labels: { tier: "own" } }),
  ])
    await cluster.request("POST", "/api/v1/namespaces", it);
  await cluster.request("POST", "/api/v1/namespaces/shop/serviceaccounts", { metadata: { name: "default" } });
});
afterAll(() => cluster.stop());
afterEach(async () => {
  await Promise.all(running.splice(0).map((gateway) => gateway.stop("SIGINT")));
  await cluster.request("DELETE", CONFIGURATION);
});

async function start({ config = {}, args = [], ...options }) {
  const gateway = await startGateway({
    kubeconfig: cluster.kubeconfig,
    register: args.length === 0,
    ...options,
    config: { lease, ...config },
    args: ["--namespace", "sluice", ...args],
  });
  running.push(gateway);
  return gateway;
}

const refusing = (word, resources = ["configmaps"], rule = {}) =>
  pluginSource(`validate({ name }, { deny }) { if (name.includes("${word}")) deny("no"); }`, { resources, ...rule });

const write = async (name, { at = "shop", resource = "configmaps", labels, ...who } = {}) =>
  (
    await cluster.request(
      "POST",
      `/api/v1/namespaces/${at}/${resource}?dryRun=All`,
      { metadata: { name, labels } },
      who,
    )
  ).status;

test("plugins for two versions of a resource each judge it in their own", async () => {
  const inVersion = (version) =>
    pluginSource(`validate({ object, name }, { deny }) { if (name === "${version}") deny(object.apiVersion); }`, {
      apiGroups: ["autoscaling"],
      apiVersions: [version],
      resources: ["horizontalpodautoscalers"],
    });
  await start({ plugins: { one: inVersion("v1"), two: inVersion("v2") } });
  const spec = { maxReplicas: 2, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } };
  const send = async (version, name) =>
    (
      await cluster.request(
        "POST",
        `/apis/autoscaling/${version}/namespaces/shop/horizontalpodautoscalers?dryRun=All`,
        { metadata: { name }, spec },
      )
    ).body.message;
  await expect.poll(() => send("v2", "v1")).toContain("autoscaling/v1");
  expect(await send("v1", "v2")).toContain("autoscaling/v2");
});

test("exemptions and trials hold while Sluice is up and while it is down", async () => {
  const masters = ["system:masters"];
  const exemptions = [
    { namespaces: ["by-name", "bad-namespace"] },
    { namespaceSelector: { matchLabels: { tier: "own", zone: "a" } } },
    { users: ["robot"], objectSelector: { matchLabels: { spared: "true" } } },
    { groups: ["on-call"], namespaceSelector: { matchLabels: { tier: "own" } } },
    { users: ["leaving"], expires: new Date(Date.now() + 300_000).toISOString() },
  ].map((it) => ({ reason: "a test", ...it }));
  const gateway = await start({
    plugins: { names: refusing("bad", ["configmaps", "namespaces", "pods/eviction"]) },
    files: { "trial.mjs": pluginSource(`validate() { for (;;); }`, { resources: ["secrets"], timeoutSeconds: 1 }) },
    config: { exemptions, plugins: [{ name: "trial", module: "trial.mjs", mode: "warn" }] },
  });
  await expect.poll(() => write("bad")).toBe(403);
  const newNamespace = async (name, labels?) =>
    (await cluster.request("POST", "/api/v1/namespaces?dryRun=All", namespace(name, { labels }))).status;
  const spared = () =>
    Promise.all([
      write("bad", { at: "by-name" }),
      write("bad", { at: "by-label" }),
      write("bad", { labels: { spared: "true" }, as: "robot", groups: masters }),
      write("bad", { at: "half", as: "someone", groups: [...masters, "on-call"] }),
      write("bad", { resource: "secrets" }),
      newNamespace("bad-namespace"),
      newNamespace("bad-labelled", { tier: "own", zone: "a" }),
    ]);
  const judged = () =>
    Promise.all([
      write("bad", { at: "half" }),
      write("bad", { as: "robot", groups: masters }),
      write("bad", { labels: { spared: "true" } }),
      write("bad", { as: "someone", groups: [...masters, "on-call"] }),
      newNamespace("bad-plain"),
    ]);
  expect([await spared(), await judged()]).toEqual([Array(7).fill(201), Array(5).fill(403)]);
  expect(await write("bad", { as: "leaving", groups: masters })).toBe(201);
  expect((await gateway.metrics())("sluice_plugin_calls_total", { result: "exempted" })).toBe(7);

  const evict = async (name, own, claimed) => {
    await cluster.request("POST", "/api/v1/namespaces/shop/pods", pod(name, { metadata: { name, labels: own } }));
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, labels: claimed } };
    return (
      await cluster.request("POST", `/api/v1/namespaces/shop/pods/${name}/eviction`, eviction, {
        as: "robot",
        groups: masters,
      })
    ).status;
  };
  expect([await evict("bad-a", { spared: "true" }, {}), await evict("bad-b", {}, { spared: "true" })]).toEqual([
    201, 403,
  ]);

  await gateway.stop("SIGINT");
  expect([await spared(), await judged()]).toEqual([Array(7).fill(201), Array(5).fill(500)]);
  expect(await write("bad", { as: "leaving", groups: masters })).toBe(500);
});

test("only the API server's calls make a plugin write, and a new holder changes the secret", async () => {
  const noting = pluginSource(
    `writes: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps", verbs: ["apply"] } },
     async validate({ name, dryRun }, { write, warn }) {
       await write.maps.apply({ metadata: { name, namespace: "shop" } });
       warn(dryRun ? "dry" : "real");
     }`,
    { resources: ["secrets"] },
  );
  const gateway = await start({ plugins: { noting } });
  const registeredPath = async () =>
    (await cluster.request("GET", CONFIGURATION)).body.webhooks?.[0].clientConfig.url.replace(/^https:..[^/]+/, "");
  const isNoted = async (name) =>
    (await cluster.request("GET", `/api/v1/namespaces/shop/configmaps/${name}`)).status === 200;
  let count = 0;
  const reallyWrite = async (name = `real-${count++}`) => {
    await cluster.request("POST", "/api/v1/namespaces/shop/secrets", { metadata: { name } });
    return isNoted(name);
  };
  await expect.poll(reallyWrite).toBe(true);

  const path = await registeredPath();
  const object = { apiVersion: "v1", kind: "Secret", metadata: { name: "made-up", namespace: "shop" } };
  expect(await gateway.review("/validate", { object })).toMatchObject({ allowed: true, warnings: ["dry"] });
  // On a registered path a warning also names its policy.
  for (const guess of [path.slice(0, -50), path.slice(0, -20) + "0".repeat(20)])
    expect(await gateway.review(guess, { object })).toMatchObject({ allowed: true, warnings: ["noting: dry"] });
  expect(await isNoted("made-up")).toBe(false);

  await gateway.stop("SIGINT");
  await start({ plugins: { noting }, port: gateway.port });
  await expect.poll(registeredPath).not.toBe(path);
});

test("in a roll-out, replicas agree on every verdict, fail no write, and leave no gap for a renamed plugin", async () => {
  const balancer = await startBalancer();
  const args = ["--cert-secret", "sluice/sluice-tls", "--register-url", `https://127.0.0.1:${balancer.port}`];
  const replica = (plugins) => start({ plugins, args });
  const verdictsOf = async (gateway) => {
    const { webhooks } = (await cluster.request("GET", CONFIGURATION)).body;
    const path = new URL(webhooks[0].clientConfig.url).pathname;
    const judge = (name) =>
      gateway.review(path, { object: { apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace: "shop" } } });
    return (await Promise.all(["good", "bad", "ugly"].map(judge))).map(({ code = 200 }) => code);
  };
  const first = await replica({ bad: refusing("bad") });
  balancer.setBackends([first.port]);
  await expect.poll(() => write("bad")).toBe(403);

  const adding = await replica({ bad: refusing("bad"), ugly: refusing("ugly") });
  await expect.poll(async () => (await first.metrics())("sluice_plan_shared")).toBe(0);
  expect([await verdictsOf(first), await verdictsOf(adding)]).toEqual(Array(2).fill([200, 403, 200]));
  balancer.setBackends([adding.port]);
  await first.stop("SIGINT");
  await expect.poll(() => write("ugly")).toBe(403);

  const renaming = await replica({ renamed: refusing("bad") });
  expect([await verdictsOf(adding), await verdictsOf(renaming)]).toEqual([
    [200, 403, 403],
    [200, 403, 200],
  ]);

  const uninformed = await startGateway({ plugins: { bad: refusing("bad") } });
  running.push(uninformed);
  expect(await verdictsOf(uninformed)).toEqual([503, 503, 503]);
  await balancer.close();
});
