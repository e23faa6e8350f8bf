// What an operator sees of decisions, on a real API server: the log, warnings on workloads, Events, modes by namespace.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";

let cluster;

beforeAll(async () => {
  cluster = await startCluster();
  for (const it of [namespace("sluice"), namespace("shop"), namespace("blog", { labels: { wave: "two" } })]) {
    await cluster.request("POST", "/api/v1/namespaces", it);
    await cluster.request("POST", `/api/v1/namespaces/${it.metadata.name}/serviceaccounts`, {
      metadata: { name: "default" },
    });
  }
});
afterAll(() => cluster.stop());

async function start(options) {
  const gateway = await startGateway({
    kubeconfig: cluster.kubeconfig,
    register: true,
    args: ["--namespace", "sluice"],
    ...options,
  });
  onTestFinished(() => gateway.stop("SIGINT"));
  return gateway;
}

const decisionsIn = (gateway) =>
  gateway
    .logs()
    .split("\n")
    .filter((line) => line.includes('"msg":"decision"'))
    .map((line) => JSON.parse(line));

test("a policy goes from audit to warn to enforce, a namespace at a time", async () => {
  const files = {
    "owner.mjs": pluginSource(`validate: (_, { deny }) => deny("name an owner")`, { resources: ["configmaps"] }),
  };
  const entry = { name: "owner", module: "owner.mjs", mode: "audit" };
  const gateway = await start({ files, config: { plugins: [entry] } });
  const [shop, blog] = [{ namespaces: ["shop"] }, { namespaceSelector: { matchLabels: { wave: "two" } } }];
  const RESULTS = { audit: "audited", warn: "warned", enforce: "denied" };
  let count = 0;

  /** The mode that the user, the log and the metrics each show for one write. */
  async function seenIn(at) {
    const [name, before] = [`map-${count++}`, await gateway.metrics()];
    const { status, headers } = await cluster.request("POST", `/api/v1/namespaces/${at}/configmaps`, {
      metadata: { name },
    });
    const after = await gateway.metrics();
    const grew = (result) =>
      after("sluice_plugin_calls_total", { result }) > before("sluice_plugin_calls_total", { result });
    const lines = decisionsIn(gateway).filter((it) => it.name === name && it.namespace === at && it.policy === "owner");
    const user = status === 403 ? "enforce" : String(headers.warning).includes("owner would refuse") ? "warn" : "audit";
    return [user, ...lines.map(({ mode }) => mode), ...Object.keys(RESULTS).filter((mode) => grew(RESULTS[mode]))];
  }

  for (const [inShop, inBlog] of [
    ["audit", "audit"],
    ["warn", "audit"],
    ["enforce", "audit"],
    ["enforce", "warn"],
    ["enforce", "enforce"],
  ]) {
    const file = join(gateway.folder, "config.json");
    const plugins = [
      {
        ...entry,
        modes: [
          { ...shop, mode: inShop },
          { ...blog, mode: inBlog },
        ],
      },
    ];
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), plugins }));
    await expect
      .poll(async () => [await seenIn("shop"), await seenIn("blog"), await seenIn("default")], { interval: 200 })
      .toEqual([inShop, inBlog, "audit"].map((mode) => [mode, mode, mode]));
  }
});

const deployment = (name, more = {}, replicas = 1) => ({
  metadata: { name },
  spec: {
    replicas,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { ...pod().spec, ...more } },
  },
});
const DEPLOYMENTS = "/apis/apps/v1/namespaces/shop/deployments";
const noHostPid = pluginSource(`validate({ object }, { deny }) {
  if (object.spec.hostPID) deny("no hostPID");
  if (!object.metadata.labels?.stamped) deny("not\\u001b\\nstamped");
}`);
const stamp = pluginSource(`mutate({ object }) { object.metadata.labels.stamped = "true"; }`);

test("a template's findings are warnings, or refusals where asked, and never stop a scale-down", async () => {
  const warning = await start({ plugins: { stamp, hosts: noHostPid } });
  const apply = (body) => cluster.request("POST", `${DEPLOYMENTS}?dryRun=All`, body);
  await expect
    .poll(async () => (await apply(deployment("web", { hostPID: true }))).headers.warning)
    .toContain("hosts would refuse: its pods: no hostPID");
  expect((await apply(deployment("web"))).headers.warning).toBeUndefined();
  await warning.stop("SIGINT");
  expect((await cluster.request("POST", DEPLOYMENTS, deployment("old", { hostPID: true }, 2))).status).toBe(201);

  const plugins = [{ name: "hosts", module: "hosts.mjs", workloads: "enforce" }];
  const refusing = await start({ files: { "hosts.mjs": noHostPid }, plugins: { stamp }, config: { plugins } });
  await expect
    .poll(async () => (await apply(deployment("web", { hostPID: true }))).body.message)
    .toContain("hosts: its pods: no hostPID");
  expect((await apply(deployment("web"))).status).toBe(201);
  const scaleTo = async (replicas) =>
    (await cluster.request("PUT", `${DEPLOYMENTS}/old`, deployment("old", { hostPID: true }, replicas))).status;
  expect(await scaleTo(1)).toBe(200);
  await refusing.stop("SIGINT");
  expect([await scaleTo(0), (await cluster.request("DELETE", `${DEPLOYMENTS}/old`)).status]).toEqual([200, 200]);
});

test("a workload gets its warning unless an exemption holds for its pods", async () => {
  const objectSelector = { matchLabels: { app: "debug" } };
  const exemptions = [
    { reason: "admins", groups: ["system:masters"] },
    { reason: "tools", objectSelector },
  ];
  await start({ plugins: { stamp, hosts: noHostPid }, config: { exemptions } });
  const warningOn = async (name, labels) => {
    const body = { ...deployment(name, { hostPID: true }), metadata: { name, labels } };
    return (await cluster.request("POST", `${DEPLOYMENTS}?dryRun=All`, body)).headers.warning;
  };
  await expect.poll(() => warningOn("web", objectSelector.matchLabels)).toContain("hosts would refuse");
  expect(await warningOn("debug")).toBeUndefined();
});

test("a controller's refused pod shows once as an Event on its Deployment, and a stranger's review makes none", async () => {
  const gateway = await start({ plugins: { hosts: noHostPid } });
  const referenceTo = ({ apiVersion, kind, metadata: { name, uid } }) => [
    { apiVersion, kind, name, uid, controller: true },
  ];
  await expect.poll(async () => (await cluster.request("POST", DEPLOYMENTS, deployment("api"))).status).toBe(201);
  const top = (await cluster.request("GET", `${DEPLOYMENTS}/api`)).body;
  const set = { ...deployment("api"), metadata: { name: "api-1", ownerReferences: referenceTo(top) } };
  const between = (await cluster.request("POST", "/apis/apps/v1/namespaces/shop/replicasets", set)).body;
  const podOf = (owner) =>
    pod("", { metadata: { generateName: "api-", namespace: "shop", ownerReferences: referenceTo(owner) } });
  const create = async () => (await cluster.request("POST", "/api/v1/namespaces/shop/pods", podOf(between))).status;
  const events = async () => (await cluster.request("GET", "/api/v1/namespaces/shop/events")).body.items;

  const invented = { apiVersion: "apps/v1", kind: "DaemonSet", metadata: { name: "invented", uid: "1" } };
  expect((await gateway.review("/validate", { object: podOf(invented) })).code).toBe(403);
  await expect.poll(create).toBe(403);
  await create();
  await expect.poll(events).toMatchObject([
    {
      involvedObject: { kind: "Deployment", uid: top.metadata.uid },
      reason: "PodRefused",
      message: "hosts refused a pod: not stamped",
    },
  ]);
});
