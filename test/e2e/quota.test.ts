import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { podIn, QUOTA, quotaOver } from "../plugins/openshift/quota-support.ts";
import { startBalancer } from "../../harness/balancer.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";

/** With it on, as in the profile, each write of a status is itself reviewed. */
const VALIDATOR = "quota.openshift.io/ValidateClusterResourceQuota";
const QUOTAS = "/apis/quota.openshift.io/v1/clusterresourcequotas";
const PATIENTLY = { timeout: 30_000, interval: 50 };

let cluster;
let balancer;
let replicas = [];

const podsOf = (name) => `/api/v1/namespaces/${name}/pods`;
const create = (pod, query = "") => cluster.request("POST", podsOf(pod.metadata.namespace) + query, pod);
const statusOf = async (quota) => (await cluster.request("GET", `${QUOTAS}/${quota}`)).body.status;
const usedOf = async (quota) => (await statusOf(quota))?.total.used.pods;
const untilUsed = (quota, pods, options = PATIENTLY) => expect.poll(() => usedOf(quota), options).toBe(pods);
const reviews = (replica) => replica.metrics().then((metric) => metric("sluice_reviews_total"));

/** A quota on the pods of the namespaces `<team>-a` and `<team>-b`, which every replica enforces. */
async function team(name, pods) {
  const namespaces = ["a", "b"].map((suffix) => namespace(`${name}-${suffix}`, { labels: { team: name } }));
  await cluster.apply([...namespaces, quotaOver(name, { pods, "requests.ephemeral-storage": "1" })]);
  const greedy = podIn(`${name}-a`, "probe");
  greedy.spec.containers[0].resources.requests = { "ephemeral-storage": "2" };
  for (const replica of replicas) {
    await vi.waitUntil(
      async () => (await replica.review("/validate", { object: greedy, dryRun: true })).code === 403,
      PATIENTLY,
    );
  }
  await vi.waitUntil(async () => (await create(greedy, "?dryRun=All")).status === 403, PATIENTLY);
}

/** How many of these concurrent creations ended in each status, or in each message that is not the quota's. */
async function burst(name, count, prefix = "pod") {
  const pods = Array.from({ length: count }, (_, at) => podIn(`${name}-${"ab"[at % 2]}`, `${prefix}-${at}`));
  const tally = {};
  for (const { status, body } of await Promise.all(pods.map((pod) => create(pod)))) {
    const outcome = status === 201 || body.message.includes("would be exceeded") ? status : body.message;
    tally[outcome] = (tally[outcome] ?? 0) + 1;
  }
  return tally;
}

const noPhantoms = `export default {
  rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] }],
  validate({ name }, { deny }) { if (name === "phantom") deny("no phantoms"); },
};`;

/** Admitted by the quota, and refused by another plugin. */
async function admitPhantom(name) {
  expect((await create(podIn(`${name}-a`, "phantom"))).body.message).toContain("no phantoms");
}

beforeAll(async () => {
  [cluster, balancer] = [await startCluster(), await startBalancer()];
  await cluster.apply("deploy/openshift/crds/clusterresourcequotas.yaml");
  await cluster.apply(namespace("sluice"));
  const config = { plugins: [QUOTA, VALIDATOR].map((name) => ({ name, webhook: { timeoutSeconds: 30 } })) };
  const args = ["--cert-secret", "sluice/tls", "--register-url", `https://127.0.0.1:${balancer.port}`];
  replicas = await Promise.all(
    [1, 2].map(() =>
      startGateway({ kubeconfig: cluster.kubeconfig, config, plugins: { noPhantoms }, args, workers: 2 }),
    ),
  );
  balancer.setBackends(replicas.map(({ port }) => port));
}, 180_000);

afterAll(async () => {
  await Promise.all(replicas.map((replica) => replica.stop()));
  await balancer?.close();
  await cluster?.stop();
});

test("a recount keeps a reservation whose object is not stored", async () => {
  await team("phantom", 2);
  await admitPhantom("phantom");
  expect(await burst("phantom", 6)).toEqual({ 201: 1, 403: 5 });
  await expect
    .poll(async () => (await statusOf("phantom")).reservations.map(({ name }) => name), PATIENTLY)
    .toEqual(["phantom"]);
  expect(await usedOf("phantom")).toBe("2");
}, 120_000);

test("of 50 concurrent pods against a quota of 10, exactly 10 pass, and deleting them frees it", async () => {
  await team("red", 10);
  const before = await Promise.all(replicas.map(reviews));
  expect(await burst("red", 50)).toEqual({ 201: 10, 403: 40 });
  for (const [at, replica] of replicas.entries()) expect(await reviews(replica)).toBeGreaterThan(before[at]);

  await expect.poll(async () => (await statusOf("red")).reservations, PATIENTLY).toEqual([]);
  const { total, namespaces } = await statusOf("red");
  expect(total.used.pods).toBe("10");
  for (const { namespace, status } of namespaces) {
    expect(status.used.pods).toBe(`${(await cluster.request("GET", podsOf(namespace))).body.items.length}`);
  }

  for (const name of ["red-a", "red-b"]) await cluster.request("DELETE", podsOf(name));
  await untilUsed("red", "0");
  const dry = { object: podIn("red-a", "probe"), dryRun: true };
  for (const replica of replicas)
    await vi.waitUntil(async () => (await replica.review("/validate", dry)).allowed, PATIENTLY);
  expect(await burst("red", 50, "again")).toEqual({ 201: 10, 403: 40 });
}, 120_000);

test("contention fails no request while there is room", async () => {
  await team("roomy", 50);
  expect(await burst("roomy", 50)).toEqual({ 201: 50 });
  await untilUsed("roomy", "50");
}, 120_000);

test("a request that one quota refuses leaves no charge on another", async () => {
  await cluster.apply(quotaOver("tight", { pods: 50 }, {}, "loose"));
  await untilUsed("loose", "0");
  await team("tight", 3);
  expect(await burst("tight", 20)).toEqual({ 201: 3, 403: 17 });
  expect(await usedOf("loose")).toBe("3");
}, 120_000);

test("a finished pod and a relabelled namespace free the quota, and a new limit takes effect", async () => {
  await team("blue", 4);
  expect(await burst("blue", 4)).toEqual({ 201: 4 });
  await cluster.request("PATCH", `${podsOf("blue-a")}/pod-0/status`, { status: { phase: "Succeeded" } });
  await untilUsed("blue", "3");
  await cluster.request("PATCH", "/api/v1/namespaces/blue-b", { metadata: { labels: { team: null } } });
  await untilUsed("blue", "1");
  await cluster.apply(quotaOver("blue", { pods: 1 }));
  const totals = { hard: { pods: 1 }, used: { pods: "1" } };
  const expected = { total: totals, namespaces: [{ namespace: "blue-a", status: totals }], reservations: [] };
  await expect.poll(() => statusOf("blue"), PATIENTLY).toEqual(expected);
}, 120_000);

test("a reservation lapses once its object can no longer be stored", async () => {
  await untilUsed("phantom", "1", { ...PATIENTLY, timeout: 90_000 });
}, 120_000);

test("under a CRD that drops reservations, deletes still free the quota and a recount keeps a charge", async () => {
  const path = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/reservations";
  const crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clusterresourcequotas.quota.openshift.io";
  await cluster.request("PATCH", crd, [{ op: "remove", path }], { contentType: "application/json-patch+json" });
  await expect.poll(async () => (await statusOf("red")).reservations, PATIENTLY).toBeUndefined();
  await team("plain", 5);
  await admitPhantom("plain");
  expect(await burst("plain", 20)).toEqual({ 201: 4, 403: 16 });
  const counted = async () =>
    (await statusOf("plain")).namespaces.reduce((sum, it) => sum + Number(it.status.used.pods), 0);
  await expect.poll(counted, PATIENTLY).toBe(4);
  expect(await usedOf("plain")).toBe("5");

  for (const name of ["red-a", "red-b"]) await cluster.request("DELETE", podsOf(name));
  await untilUsed("red", "0", { ...PATIENTLY, timeout: 90_000 });
}, 180_000);
