// No kubelet runs here, so each container is started by hand, from its spec and with its ServiceAccount's token.
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import https from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { PROFILES } from "../../src/plugins/catalogue.ts";
import { manifests } from "../install/support.ts";
import { startCluster } from "../support/cluster.ts";
import { folderWith, freePort, runSluice } from "../support/gateway.ts";
import { CHART, find, helm, objectsIn } from "../support/helm.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";

const ACCOUNT = "system:serviceaccount:sluice:sluice";
const SCCS = "/apis/security.openshift.io/v1/securitycontextconstraints";
const SCC_CRD =
  "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/securitycontextconstraints.security.openshift.io";
const LEASE = "/apis/coordination.k8s.io/v1/namespaces/sluice/leases/sluice";
const SECRET = "/api/v1/namespaces/sluice/secrets/sluice-tls";
const CONFIGURATIONS = ["mutating", "validating"].map(
  (phase) => `/apis/admissionregistration.k8s.io/v1/${phase}webhookconfigurations/sluice`,
);
const QUICK = { shutdown: { delaySeconds: 0 }, lease: { durationSeconds: 3 } };

let audit;
let cluster;
let port;

const get = async (path) => (await cluster.request("GET", path)).body;
const statuses = (paths) => Promise.all(paths.map(async (path) => (await cluster.request("GET", path)).status));
const inRelease = (args, values) => helm([...args, "--namespace=sluice"], { values, kubeconfig: cluster.kubeconfig });
const release = (verb, values = {}) => inRelease([verb, "sluice", CHART, `--set=service.port=${port}`], values);
const uninstall = () => inRelease(["uninstall", "sluice", "--no-hooks"]);
const hookPod = async () =>
  find(objectsIn(await inRelease(["get", "hooks", "sluice"])), "Job", "sluice-unregister").spec.template;
const gatewayPod = async () => (await get("/apis/apps/v1/namespaces/sluice/deployments/sluice")).spec.template;

/** The account's calls, from the API server's own record. */
const auditedCalls = () =>
  readFileSync(join(audit, "log"), "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

async function runContainer({ spec }, moreArgs = []) {
  const [{ args, volumeMounts = [] }] = spec.containers;
  const folder = folderWith((await get("/api/v1/namespaces/sluice/configmaps/sluice")).data);
  const mountPath = volumeMounts.find(({ name }) => name === "config")?.mountPath;
  const KUBECONFIG = cluster.kubeconfigFor(await cluster.tokenFor("sluice", spec.serviceAccountName));
  const mounted = args.map((arg) => (mountPath ? arg.replace(mountPath, folder) : arg));
  const running = runSluice([...mounted, ...moreArgs], { env: { ...process.env, KUBECONFIG } });
  onTestFinished(async () => {
    running.child.kill("SIGKILL");
    await running.ended;
    rmSync(folder, { recursive: true });
  });
  return running;
}

/** Listens on the Service's own address, which is loopback here, so that the API server reaches it. */
async function startPod() {
  const { clusterIP } = (await get("/api/v1/namespaces/sluice/services/sluice")).spec;
  const probes = `127.0.0.1:${await freePort()}`;
  const template = await gatewayPod();
  const running = await runContainer(template, [`--listen=${clusterIP}:${port}`, `--metrics-listen=${probes}`]);
  const readiness = () =>
    fetch(`http://${probes}${template.spec.containers[0].readinessProbe.httpGet.path}`).then(
      (reply) => reply.text(),
      () => running.output.stderr,
    );
  await expect.poll(readiness).toBe("ok\n");
  await expect.poll(() => statuses(CONFIGURATIONS)).toEqual([200, 200]);
  return running;
}

/** Installs, and afterwards checks that the account was refused nothing. */
async function install(values) {
  const before = auditedCalls().length;
  await release("install", values);
  onTestFinished(async () => {
    for (const path of CONFIGURATIONS) await cluster.request("DELETE", path);
    await inRelease(["uninstall", "sluice", "--no-hooks", "--ignore-not-found"]);
  });
  return function expectNothingForbidden() {
    const calls = auditedCalls().slice(before);
    expect(calls.length).toBeGreaterThan(0);
    const refused = calls.filter(({ responseStatus }) => responseStatus?.code === 403);
    expect(refused.map(({ verb, requestURI }) => `${verb} ${requestURI}`)).toEqual([]);
  };
}

beforeAll(async () => {
  const rules = [{ level: "Metadata", users: [ACCOUNT] }];
  audit = folderWith({ policy: { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules }, log: "" });
  cluster = await startCluster({
    args: [`--audit-policy-file=${join(audit, "policy")}`, `--audit-log-path=${join(audit, "log")}`],
  });
  port = await freePort();
  await cluster.apply([
    namespace("sluice", { labels: { "pod-security.kubernetes.io/enforce": "restricted" } }),
    namespace("shop", {
      annotations: { "openshift.io/sa.scc.uid-range": "1000650000/10000", "openshift.io/sa.scc.mcs": "s0:c26,c5" },
    }),
  ]);
});

afterAll(async () => {
  await cluster?.stop();
  rmSync(audit, { recursive: true });
});

test("the default values give restricted pods that register, and an upgrade keeps their Lease and CA", async () => {
  const expectNothingForbidden = await install({});
  const admit = async ({ spec }) =>
    (await cluster.request("POST", "/api/v1/namespaces/sluice/pods?dryRun=All", { metadata: { name: "a" }, spec }))
      .body;
  await expect.poll(async () => admit(await gatewayPod())).toMatchObject({ spec: { priority: 1_000_000_000 } });
  expect(await admit(await hookPod())).toMatchObject({ kind: "Pod" });
  expect((await admit(pod())).message).toContain("violates PodSecurity");

  const gateway = await startPod();
  expectNothingForbidden();
  // A running replica would repair what the upgrade had wiped.
  gateway.child.kill("SIGKILL");
  await gateway.ended;
  const state = async () => [(await get(SECRET)).data["ca.key"], (await get(LEASE)).spec.holderIdentity];
  const before = await state();
  expect(before).toEqual([expect.any(String), expect.any(String)]);
  await release("upgrade", { autoscaling: { enabled: true }, config: { logLevel: "debug" } });
  expect(await state()).toEqual(before);
});

test("a user's plugin judges writes, until the uninstall hook removes the configurations for good", async () => {
  const reads = { namespaces: { apiVersion: "v1", kind: "Namespace", resource: "namespaces" } };
  const source = pluginSource(`reads: ${JSON.stringify(reads)}, validate({ namespace }, { cluster, deny }) {
    deny(cluster.namespaces.get(namespace).metadata.name + " is closed");
  }`);
  const config = { ...QUICK, plugins: [{ name: "own", module: "own.mjs" }] };
  const expectNothingForbidden = await install(
    await manifests(config, { files: { "own.mjs": source }, args: ["--output=values"] }),
  );
  const gateway = await startPod();
  const write = async () => (await cluster.request("POST", "/api/v1/namespaces/shop/pods?dryRun=All", pod())).body;
  await expect.poll(async () => (await write()).message).toContain("shop is closed");

  const hook = await runContainer(await hookPod());
  expect(await hook.ended).toMatchObject({ code: 0, stderr: "" });
  expect(await statuses(CONFIGURATIONS)).toEqual([404, 404]);
  await expect.poll(write).toMatchObject({ kind: "Pod" });
  // Time for the running replica to win an unguarded Lease, and register again.
  await sleep(QUICK.lease.durationSeconds * 2000);
  expect(gateway.child.exitCode).toBeNull();
  expect(await statuses(CONFIGURATIONS)).toEqual([404, 404]);

  // The way back that the operations page gives.
  await cluster.request("PATCH", LEASE, { spec: null });
  await expect.poll(() => statuses(CONFIGURATIONS)).toEqual([200, 200]);
  expectNothingForbidden();
});

describe.each(["helm", "manifests"])("installed by %s", (way) => {
  const config = { ...QUICK, profiles: ["openshift"] };

  async function kubectl(verb) {
    const input = (await manifests(config)).replaceAll(/\b443\b/g, port);
    const { code, stderr } = await cluster.kubectl([verb, "-f=-"], { input });
    expect(code, stderr).toBe(0);
  }

  const apply = () =>
    way === "helm"
      ? inRelease(["upgrade", "--install", "sluice", CHART, `--set=service.port=${port}`], { config })
      : kubectl("apply");

  async function remove(gateway) {
    gateway.child.kill("SIGKILL");
    await gateway.ended;
    for (const path of CONFIGURATIONS) await cluster.request("DELETE", path);
    await (way === "helm" ? uninstall() : kubectl("delete"));
  }

  test("the gateway supplies the SCCs once, and no upgrade or uninstall undoes what users do with them", async () => {
    await cluster.request("DELETE", SCC_CRD);
    await expect.poll(() => statuses([SCC_CRD])).toEqual([404]);
    await apply();
    const gateway = await startPod();
    const admitted = async () => (await cluster.request("POST", "/api/v1/namespaces/shop/pods?dryRun=All", pod())).body;
    await expect.poll(async () => (await admitted()).metadata.annotations).toHaveProperty(["openshift.io/scc"]);
    await expect.poll(() => gateway.output.stderr).toContain("supplied OpenShift's default SCCs");

    await cluster.request("PATCH", `${SCCS}/restricted-v2`, { volumes: ["secret"] });
    await cluster.request("DELETE", `${SCCS}/hostaccess`);
    const { runAsUser, seLinuxContext, apiVersion, kind } = await get(`${SCCS}/restricted-v2`);
    await cluster.apply({ apiVersion, kind, metadata: { name: "mine" }, runAsUser, seLinuxContext });
    await apply();
    await remove(gateway);
    expect(await statuses([`${SCCS}/mine`, LEASE])).toEqual([200, 404]);

    await apply();
    await remove(await startPod());
    expect((await get(`${SCCS}/restricted-v2`)).volumes).toEqual(["secret"]);
    expect(await statuses([`${SCCS}/mine`, `${SCCS}/hostaccess`])).toEqual([200, 404]);
  });
});

test("Sluice's reads and its writes each have seats that no other account shares", async () => {
  await install({ networkPolicy: { enabled: true }, dashboard: { enabled: true } });
  const levels = async () => (await get("/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations")).items;
  async function levelOf(account, method, path) {
    const headers = { authorization: `Bearer ${await cluster.tokenFor("sluice", account)}` };
    const call = https.request(cluster.url + path, { method, headers, ca: cluster.ca }).end();
    const [answer] = await once(call, "response");
    const uid = answer.resume().headers["x-kubernetes-pf-prioritylevel-uid"];
    return (await levels()).find(({ metadata }) => metadata.uid === uid)?.metadata.name;
  }
  const pods = "/api/v1/namespaces/shop/pods";
  await expect.poll(() => levelOf("sluice", "POST", pods)).toBe("sluice-writes");
  await expect.poll(() => levelOf("sluice", "GET", pods)).toBe("sluice");
  expect(await levelOf("sluice", "POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews")).toBe("sluice");
  expect(await levelOf("other", "GET", pods)).toBe("workload-low");
});

test("a grant outlasts its plugin by one upgrade, for the pods that still run the old config", async () => {
  const extraRules = [{ apiGroups: [""], resources: ["nodes"], verbs: ["watch"] }];
  const granted = async () => (await get("/apis/rbac.authorization.k8s.io/v1/clusterroles/sluice")).rules;
  await install({ rbac: { extraRules } });
  await release("upgrade", { replicas: 3 });
  expect(await granted()).toContainEqual(extraRules[0]);
  await release("upgrade", { replicas: 3 });
  expect(await granted()).not.toContainEqual(extraRules[0]);
});

describe("becomes ready and registers with nothing forbidden", () => {
  test.each([
    ...Object.keys(PROFILES).map((profile) => ({ profiles: [profile] })),
    { profiles: ["kubermatic-osm"], registration: { kubermatic: { namespace: "cluster-a" } } },
  ])("%j", async (config) => {
    const expectNothingForbidden = await install({ config: { ...QUICK, ...config } });
    await startPod();
    // By a second renewal of the Lease, the holder's controllers have had a pass.
    for (let renewals = 0; renewals < 2; renewals++) {
      const { renewTime } = (await get(LEASE)).spec;
      await expect.poll(async () => (await get(LEASE)).spec.renewTime).not.toBe(renewTime);
    }
    expectNothingForbidden();
  });
});

test("`sluice unregister` fails, and names the cause, if it cannot take the Lease", async () => {
  const { code, stderr } = await runSluice(["unregister", "--kubeconfig", cluster.kubeconfig, "--lease=typo/sluice"])
    .ended;
  expect(code).toBe(2);
  expect(stderr).toMatch(/^sluice: cannot unregister: .*"typo" not found/);
});

test("kubectl takes what `sluice manifests` prints", async () => {
  const config = { profiles: ["openshift"] };
  await cluster.apply(objectsIn(await manifests(config, { args: ["--output=crds"] })));
  const applied = await cluster.kubectl(["apply", "--dry-run=server", "-f=-"], { input: await manifests(config) });
  expect(applied.code, applied.stderr).toBe(0);
  expect(applied.stdout).toContain("deployment.apps/sluice created");
});
