import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { discoverResources } from "../../src/cluster/discovery.ts";
import { holdLease, leasePermissions } from "../../src/cluster/lease.ts";
import { BUILT_IN_RESOURCES } from "../../src/kube/built-in-resources.ts";
import {
  configurationPath,
  REGISTRAR_PERMISSIONS,
  REMOVAL_PERMISSIONS,
} from "../../src/registration/configurations.ts";
import { createRegistrar } from "../../src/registration/reconciler.ts";
import { removeRegistration } from "../../src/registration/remove.ts";
import { clientWith, counting, hook, log, testController, wanted } from "../certs/support.ts";
import { startCluster } from "../support/cluster.ts";
import { unusedPort } from "../support/daemon.ts";

const PATH = configurationPath("validate");
let cluster, client, url;

beforeAll(async () => {
  cluster = await startCluster();
  const leases = ["uninstall", "handover", "stolen", "outage", "lone"].flatMap((name) => leasePermissions(name));
  client = await clientWith(cluster, "registrar", [...REGISTRAR_PERMISSIONS, ...REMOVAL_PERMISSIONS, ...leases]);
  url = `https://127.0.0.1:${await unusedPort()}`;
});
afterAll(() => Promise.all([client?.close(), cluster?.stop()]));

const read = async (path = PATH) => (await cluster.request("GET", path)).body;
const first = async () => (await read()).webhooks?.[0];
const edit = (patch) => cluster.request("PATCH", PATH, patch, { contentType: "application/json-patch+json" });

function registrarFor(hooks, target = { url }) {
  const counted = counting(client);
  const registrar = createRegistrar({ client: counted, target, ownNamespace: "own", log });
  registrar.update(wanted(hooks));
  return { ...registrar, counted };
}

function register(hooks, target) {
  const [registrar, controller] = [registrarFor(hooks, target), testController()];
  const running = registrar.run(controller.signal);
  const stop = () => (controller.abort(), running);
  onTestFinished(() => stop().then(() => removeRegistration(client)));
  return { ...registrar, stop };
}

function campaign(name, identity, work = async () => {}) {
  const [controller, terms, counted] = [testController(), [], counting(client)];
  const lead = (signal) => (terms.push(signal), work(signal));
  const lease = { client: counted, namespace: "default", name, identity, durationSeconds: 3 };
  const running = holdLease({ ...lease, lead, log, signal: controller.signal });
  return { terms, counted, stop: () => (controller.abort(), running) };
}

test("a webhook that the API server rejects costs no other, and the log names its policies", async () => {
  const matchConditions = [{ name: "broken", expression: "object.(" }];
  const objectSelector = { matchLabels: { team: "shop floor" } };
  const errors = [];
  const noting = { ...log, info() {}, error: ({ plugins }) => errors.push(plugins), child: () => noting };
  const registrar = createRegistrar({ client, target: { url }, ownNamespace: "own", log: noting });
  registrar.update(
    wanted([
      hook(["podtemplates"], { id: "one", policies: ["cel"], settings: { matchConditions } }),
      hook(["podtemplates"], { id: "two", policies: ["label"], settings: { objectSelector } }),
      hook(["podtemplates"], { id: "three", policies: ["sound"] }),
    ]),
  );
  const controller = testController();
  const running = registrar.run(controller.signal);
  onTestFinished(() => (controller.abort(), running.then(() => removeRegistration(client))));
  await expect.poll(first).toBeDefined();
  const registered = (await read()).webhooks.map((it) => [it.name.split(".")[0], it.matchConditions]);
  expect(registered).toEqual([
    ["one", undefined],
    ["three", undefined],
  ]);
  expect(errors).toEqual([["cel"], ["label"]]);
});

test("the table of built-in resources has all that the API server serves", async () => {
  const served = await discoverResources(client);
  expect(BUILT_IN_RESOURCES).toEqual(expect.arrayContaining(served));
  expect(served).toContainEqual({ group: "apps", version: "v1", resource: "deployments/scale" });
});

test("an edited or deleted configuration returns, and a new leader writes only its secret", async () => {
  const settings = { objectSelector: { matchLabels: {}, matchExpressions: [] }, matchConditions: [] };
  const hooks = [hook(["pods", "*"], { settings }), hook(["pods"], { phase: "mutate", writes: true })];
  const target = { service: { namespace: "own", name: "sluice", port: 443 } };
  hooks.forEach(({ rules }) => (rules[0].apiGroups = ["example.com"]));
  const leader = register(hooks, target);
  await expect.poll(first).toBeDefined();
  const { webhooks, metadata } = await read();
  await edit([{ op: "replace", path: "/webhooks/0/failurePolicy", value: "Ignore" }]);
  await expect.poll(read).toMatchObject({ webhooks, metadata: { uid: metadata.uid } });
  await cluster.request("DELETE", PATH);
  await expect.poll(read).toMatchObject({ webhooks });
  const mutating = { sideEffects: "NoneOnDryRun", reinvocationPolicy: "IfNeeded" };
  expect(await read(configurationPath("mutate"))).toMatchObject({ webhooks: [mutating] });
  await leader.stop();
  const { counted } = register(hooks, target);
  await expect.poll(() => counted.reads).toBeGreaterThan(4);
  expect(counted.writes).toBe(1);
});

test("a provider's terms and an injected bundle stay, while our own former terms go", async () => {
  const namespaceSelector = { matchExpressions: [{ key: "former", operator: "Exists" }], matchLabels: { a: "b" } };
  const registrar = register([hook(["pods"], { settings: { namespaceSelector } })]);
  await expect.poll(first).toBeDefined();
  const provider = { key: "control-plane", operator: "DoesNotExist" };
  await edit([
    { op: "add", path: "/webhooks/0/namespaceSelector/matchExpressions/0", value: provider },
    { op: "add", path: "/webhooks/0/clientConfig/caBundle", value: btoa("injected") },
  ]);
  registrar.update(wanted([hook(["pods"])]));
  const own = { key: "kubernetes.io/metadata.name", operator: "NotIn", values: ["own"] };
  await expect.poll(async () => (await first()).namespaceSelector).toEqual({ matchExpressions: [provider, own] });
  expect((await first()).clientConfig.caBundle).toBe(btoa("injected"));
  expect((await read(configurationPath("mutate"))).webhooks).toBeUndefined();
});

test("with Sluice down, a wildcard rule blocks nothing that it needs to come back", async () => {
  const post = async (path, body) => (await cluster.request("POST", path, body)).status;
  const named = (name) => ({ metadata: { name } });
  await post("/api/v1/nodes", named("node"));
  register([hook(["*/*"])]);
  await expect.poll(() => post("/api/v1/namespaces/default/configmaps?dryRun=All", named("a"))).toBe(500);
  const review = { spec: { user: "a", resourceAttributes: { verb: "get" } } };
  expect([
    await post("/api/v1/namespaces", named("own")),
    await post("/api/v1/namespaces/own/secrets", named("a")),
    await post("/apis/coordination.k8s.io/v1/namespaces/default/leases", named("a")),
    await post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review),
    await post("/apis/authentication.k8s.io/v1/tokenreviews", { spec: { token: "a" } }),
    (await cluster.request("PATCH", "/api/v1/nodes/node/status", { status: { phase: "Running" } })).status,
  ]).toEqual([201, 201, 201, 201, 201, 200]);
  const gated = await cluster.request("PATCH", "/api/v1/nodes/node", { spec: { unschedulable: true } });
  expect(gated.body.message).toContain("failed calling webhook");
});

test("an uninstall is not undone by the Lease holder", async () => {
  const holder = campaign("uninstall", "a", registrarFor([hook(["pods"])]).run);
  await expect.poll(first).toBeDefined();
  await removeRegistration(client, { namespace: "default", name: "uninstall" });
  const { reads } = holder.counted;
  await expect.poll(() => holder.counted.reads).toBeGreaterThan(reads + 3);
  expect((await read()).code).toBe(404);
});

test("one replica holds the Lease, and releases it to the other on exit", async () => {
  const holder = campaign("handover", "a");
  await expect.poll(() => holder.terms.length).toBe(1);
  const other = campaign("handover", "b");
  await expect.poll(() => other.counted.reads).toBeGreaterThan(1);
  expect(other.terms).toEqual([]);
  await holder.stop();
  expect(holder.terms[0].aborted).toBe(true);
  expect((await read("/apis/coordination.k8s.io/v1/namespaces/default/leases/handover")).spec.holderIdentity).not.toBe(
    "a",
  );
  await expect.poll(() => other.terms.length).toBe(1);
});

test("a lost Lease ends the work, and is won again once its holder is dead", async () => {
  const { terms } = campaign("stolen", "a");
  await expect.poll(() => terms.length).toBe(1);
  const spec = { holderIdentity: "dead", leaseDurationSeconds: 1 };
  await cluster.request("PATCH", "/apis/coordination.k8s.io/v1/namespaces/default/leases/stolen", { spec });
  await expect.poll(() => terms.map(({ aborted }) => aborted)).toEqual([true, false]);
});

test("a holder cut off from the API server stands down, and wins again when it is back", async () => {
  const { terms } = campaign("outage", "a");
  await expect.poll(() => terms.length).toBe(1);
  await cluster.restartApiserver(() => expect.poll(() => terms.at(-1).aborted).toBe(true));
  await expect.poll(() => terms.at(-1).aborted).toBe(false);
});

test("a lone holder renews without reading, and still sees a Lease that is deleted or taken", async () => {
  const path = "/apis/coordination.k8s.io/v1/namespaces/default/leases/lone";
  const { terms, counted, stop } = campaign("lone", "first");
  await expect.poll(() => counted.writes).toBeGreaterThan(3);
  expect(counted.reads).toBe(1);
  await cluster.request("DELETE", path);
  await expect.poll(async () => (await read(path)).spec?.holderIdentity).toBe("first");
  const rival = { spec: { holderIdentity: "rival", leaseDurationSeconds: 600 } };
  await cluster.request("PATCH", path, rival, { contentType: "application/merge-patch+json" });
  await expect.poll(() => terms.every(({ aborted }) => aborted)).toBe(true);
  expect((await read(path)).spec.holderIdentity).toBe("rival");
  await stop();
});
