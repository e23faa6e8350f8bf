// The kyverno profile as it is installed: its own account and CRDs, and two replicas behind a balancer.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { parseAllDocuments } from "yaml";
import { startBalancer } from "../../harness/balancer.ts";
import { PolicyChurn } from "../../harness/policy-churn.ts";
import { POLICY_DEFINITIONS } from "../../src/background/policy-definitions.ts";
import { pluralOf } from "../../src/kube/state-kinds.ts";
import { startCluster } from "../support/cluster.ts";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";
import { exceptionFor, matching, policyObject, validatingPolicy } from "../support/policy-objects.ts";

const CONFIGURATION = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice";
const GUARD = "policies.kyverno.io/guard";
const PATIENT = { timeout: 60_000, interval: 100 };
const config = { profiles: ["kyverno"], reports: { enabled: false }, lease: { durationSeconds: 6 } };

let cluster, balancer, kubeconfig;
let replicas = [];
const stored = new Set<string>();

const collectionOf = ({ apiVersion, kind, metadata }) =>
  `/apis/${apiVersion}${metadata.namespace ? `/namespaces/${metadata.namespace}` : ""}/${pluralOf(kind)}`;

async function store(object) {
  const { status, body } = await cluster.request("POST", collectionOf(object), object);
  expect(status, body.message).toBe(201);
  const path = `${collectionOf(object)}/${object.metadata.name}`;
  stored.add(path);
  return path;
}

const statusOf = async (path) => (await cluster.request("GET", path)).body.status?.conditionStatus;
const reasonOf = async (path) => (await statusOf(path))?.conditions[0].reason;

async function storeReady(object) {
  const path = await store(object);
  await expect.poll(() => reasonOf(path), PATIENT).toBe("Ready");
  return path;
}

/** "admitted", or the message. */
async function verdict(data = {}, where = "shop") {
  const path = `/api/v1/namespaces/${where}/configmaps?dryRun=All`;
  const { body } = await cluster.request("POST", path, { metadata: { name: "settings" }, data });
  return body.message ?? "admitted";
}

const askDirectly = (replica, data = {}, path = "/validate") =>
  replica.review(path, {
    object: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings", namespace: "shop" }, data },
  });

const webhooks = async () => (await cluster.request("GET", CONFIGURATION)).body.webhooks ?? [];

const onlyGuardIsRegistered = () => vi.waitUntil(async () => (await webhooks()).length === 1, PATIENT);

function startReplica(more = {}) {
  const args = ["--cert-secret", "sluice/sluice-tls", "--register-url", `https://127.0.0.1:${balancer.port}`];
  return startGateway({ kubeconfig, config, args, ...more });
}

async function reconfigure(changes) {
  const count = async (it) => (await it.metrics())("sluice_config_reloads_total", { result: "success" });
  for (const replica of replicas) {
    const before = await count(replica);
    const content = { version: 1, shutdown: { delaySeconds: 0 }, ...config, ...changes };
    writeFileSync(join(replica.folder, "config.json"), JSON.stringify(content));
    await expect.poll(() => count(replica), PATIENT).toBeGreaterThan(before);
  }
}

beforeAll(async () => {
  [cluster, balancer] = await Promise.all([startCluster(), startBalancer()]);
  const file = join(folderWith({ "config.json": { version: 1, ...config } }), "config.json");
  const { stdout } = await runSluice(["manifests", "--config", file]).ended;
  const access = parseAllDocuments(stdout).map((it) => it.toJS());
  await cluster.apply(["sluice", "shop", "blog"].map((name) => namespace(name)));
  await cluster.apply(access.filter(({ kind }) => /Role|Account/.test(kind)));
  kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("sluice", "sluice"));
  replicas = [await startReplica(), await startReplica()];
  balancer.setBackends(replicas.map(({ port }) => port));
  const served = async () => (await cluster.request("GET", "/apis/policies.kyverno.io/v1")).body.resources;
  await vi.waitUntil(async () => (await served())?.some(({ name }) => name === "policyexceptions"), PATIENT);
  await onlyGuardIsRegistered();
}, 180_000);

afterEach(async () => {
  for (const path of stored) await cluster.request("DELETE", path);
  stored.clear();
  await onlyGuardIsRegistered();
});

afterAll(async () => {
  await Promise.all(replicas.map((it) => it.stop()));
  await Promise.all([balancer?.close(), cluster?.stop()]);
});

test("a policy that is ready is in force, and nothing is written while nothing changes", async () => {
  const path = await storeReady(validatingPolicy("team", "'team' in object.?data.orValue({})"));
  await expect.poll(verdict).toContain("team says no");
  expect(await verdict({ team: "a" })).toBe("admitted");
  for (const replica of replicas) await expect.poll(async () => (await askDirectly(replica)).allowed).toBe(false);
  expect((await webhooks())[1].rules).toMatchObject([{ resources: ["configmaps"], operations: ["CREATE"] }]);
  const versions = () =>
    Promise.all(
      [path, CONFIGURATION].map(async (it) => (await cluster.request("GET", it)).body.metadata.resourceVersion),
    );
  const before = await versions();
  await sleep(2500);
  expect(await versions()).toEqual(before);
});

test("the guard names the place of a fault, also in Sluice's own namespace", async () => {
  const refusal = async (object) => (await cluster.request("POST", collectionOf(object), object)).body.message;
  expect(await refusal(validatingPolicy("typo", "has(object.data"))).toContain("spec.validations[0].expression: ");
  expect(await refusal(validatingPolicy("lacking", "verifyImageSignatures('a')"))).toContain("verifyImageSignatures");
  expect(await refusal(validatingPolicy("calls", "http.Get('https://a.example').ok == true"))).toContain("no host");
  expect(await refusal(validatingPolicy("shop/huge", `'${"a".repeat(70_000)}' != ''`))).toContain("may have 64");
  expect(await refusal(exceptionFor("sluice/typo", "team", "1 +"))).toContain("spec.matchConditions[0].expression");
});

test("a policy that refuses everything can be repaired and removed", async () => {
  const everything = {
    resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"] }],
  };
  const path = await storeReady(validatingPolicy("nothing", "false", { matchConstraints: everything }));
  await expect.poll(verdict).toContain("nothing says no");
  const repair = { spec: { validations: [{ expression: "1 > 2" }] } };
  expect((await cluster.request("PATCH", path, repair)).status).toBe(200);
  balancer.setBackends([]);
  const removal = await cluster.request("DELETE", path);
  balancer.setBackends(replicas.map(({ port }) => port));
  expect(removal.status).toBe(200);
});

test("a policy that is stored broken stays in force, also on a replica that never saw it whole", async () => {
  const path = await storeReady(validatingPolicy("team", "'team' in object.?data.orValue({})"));
  await reconfigure({ plugins: [{ name: GUARD, mode: "warn" }] });
  const breaking = { spec: { validations: [{ expression: "has(" }] } };
  await expect.poll(async () => (await cluster.request("PATCH", path, breaking)).status, PATIENT).toBe(200);
  const neverSound = await store(validatingPolicy("never-sound", "unknown()"));
  await expect
    .poll(() => statusOf(path), PATIENT)
    .toMatchObject({ ready: false, message: expect.stringMatching(/generation 1 stays/) });
  await expect.poll(() => reasonOf(neverSound), PATIENT).toBe("Invalid");
  expect(await verdict()).toContain("team says no");
  expect(await verdict({ team: "a" })).toBe("admitted");
  expect((await replicas[1].metrics())("sluice_policy_objects", { state: "Invalid" })).toBe(2);
  await reconfigure({});

  const late = await startReplica();
  expect((await askDirectly(late)).message).toContain("cannot judge until it is repaired");
  await late.stop();
}, 120_000);

test("a policy that may not read its data fails alone, and recovers once it may", async () => {
  const expression = "size(resource.List('v1', 'endpoints', 'shop').items) == 0";
  const matchConditions = [{ name: "asked", expression: "'list' in object.?data.orValue({})" }];
  const path = await store(validatingPolicy("reader", expression, { matchConditions }));
  await expect
    .poll(() => statusOf(path), PATIENT)
    .toMatchObject({ ready: false, message: expect.stringMatching(/endpoints.* forbidden/) });
  await storeReady(validatingPolicy("other", "!('other' in object.?data.orValue({}))"));
  await expect.poll(() => verdict({ other: "" })).toContain("other says no");
  expect(await verdict({ list: "" })).toContain("forbidden");
  expect(await verdict()).toBe("admitted");
  await cluster.kubectl(["create", "clusterrole", "more", "--verb=get,list,watch", "--resource=endpoints"]);
  await cluster.kubectl([
    "create",
    "clusterrolebinding",
    "more",
    "--clusterrole=more",
    "--serviceaccount=sluice:sluice",
  ]);
  await expect.poll(() => reasonOf(path), PATIENT).toBe("Ready");
  await expect.poll(() => verdict({ list: "" })).toBe("admitted");
}, 120_000);

test("a replica whose watch is cut admits no call for a policy that it lacks", async () => {
  const link = await startBalancer();
  const server = Number(new URL(cluster.url).port);
  link.setBackends([server]);
  const viaLink = readFileSync(kubeconfig, "utf8").replace(`:${server}`, `:${link.port}`);
  await storeReady(validatingPolicy("first", "true"));
  const cut = await startReplica({ kubeconfig: join(folderWith({ config: viaLink }), "config") });
  const registered = async () => new URL((await webhooks())[1].clientConfig.url).pathname;
  expect((await askDirectly(cut, {}, await registered())).allowed).toBe(true);
  await link.close();
  await storeReady(validatingPolicy("second", "false"));
  expect((await askDirectly(cut, {}, await registered())).http).toBe(503);
  expect((await askDirectly(replicas[1], {}, await registered())).message).toContain("second says no");
  await cut.stop("SIGKILL");
}, 120_000);

test("a change that moves a policy to another webhook leaves no gap", async () => {
  await storeReady(validatingPolicy("stays", "true"));
  const path = await storeReady(validatingPolicy("moves", "false"));
  await expect.poll(verdict).toContain("moves says no");
  const answers = new Set();
  for (const timeoutSeconds of [5, 10, 7]) {
    await cluster.request("PATCH", path, { spec: { webhookConfiguration: { timeoutSeconds } } });
    for (let count = 0; count < 60; count++) answers.add((await verdict()).replace(/.*: /, ""));
  }
  expect([...answers]).toEqual(["moves says no"]);
});

test("a tenant with costly policies is set apart, and the cluster's are not", async () => {
  const costly = "lists.range(200).all(a, lists.range(200).all(b, a + b >= 0))";
  await storeReady(validatingPolicy("cheap", "true"));
  for (let at = 0; at < 8; at++) await storeReady(validatingPolicy(`shop/costly-${at}`, `${costly} && ${at} < 9`));
  const isolated = async (plugin) => (await replicas[0].metrics())("sluice_plugin_isolated", { plugin });
  const afterMore = async () => {
    for (let count = 0; count < 20; count++) await askDirectly(replicas[0]);
    return isolated("vpol/shop/costly-7");
  };
  await expect.poll(afterMore, PATIENT).toBe(1);
  expect([await isolated("vpol/shop/costly-0"), await isolated("vpol/cheap")]).toEqual([1, 0]);
  expect(await verdict({}, "blog")).toBe("admitted");
}, 120_000);

test("a kind that Sluice lacks is named, whenever its CRD comes", async () => {
  const crd = structuredClone(POLICY_DEFINITIONS[0]);
  const names = { kind: "ImageValidatingPolicy", plural: "imagevalidatingpolicies" };
  await cluster.apply({
    ...crd,
    metadata: { name: `${names.plural}.${crd.spec.group}` },
    spec: { ...crd.spec, names },
  });
  const path = await store(policyObject(names.kind, "signed", { matchConstraints: matching("pods") }));
  await expect.poll(() => reasonOf(path), PATIENT).toBe("Unsupported");
  expect(replicas.some((it) => it.logs().includes("ImageValidatingPolicy signed"))).toBe(true);
});

test("beside Kyverno, policies are only tried, and their status is left alone", async () => {
  await reconfigure({ kyverno: { mode: "audit" } });
  const path = await store(validatingPolicy("tried", "false"));
  const flagged = async () => {
    const answer = await verdict();
    const counts = await Promise.all(replicas.map((it) => it.metrics()));
    return counts.some((count) => count("sluice_plugin_calls_total", { plugin: "vpol/tried" }) > 0) && answer;
  };
  await expect.poll(flagged, PATIENT).toBe("admitted");
  await sleep(1000);
  expect(await statusOf(path)).toBeUndefined();
  await reconfigure({ exemptions: [{ reason: "it is a test", plugins: ["vpol/*"], namespaces: ["blog"] }] });
  await expect.poll(verdict, PATIENT).toContain("tried says no");
  await expect.poll(() => reasonOf(path), PATIENT).toBe("Ready");
  expect(await verdict({}, "blog")).toBe("admitted");
  await reconfigure({});
}, 120_000);

test("no write fails while policies come and go, and no worker is replaced", async () => {
  const churn = new PolicyChurn(cluster);
  for (const word of ["first", "second", undefined]) {
    await churn.set(80, word, 40);
    const allRight = () => churn.writes.length > 30 && churn.writes.slice(-30).every((it) => it.isRight && it.ageMs);
    await expect.poll(allRight, PATIENT).toBe(true);
  }
  await churn.stop();
  expect(churn.writes.flatMap(({ failure }) => failure ?? [])).toEqual([]);
  for (const replica of replicas) expect((await replica.metrics())("sluice_worker_replacements_total")).toBe(0);
}, 120_000);
