// The roll-out of docs/openshift.md, step by step, on a cluster that already has workloads.
import { dirname } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { controllerManagerFlags } from "../../harness/control-plane.ts";
import { startDaemon, unusedPort } from "../../harness/daemon.ts";
import { toolPath } from "../../harness/tools.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";
import { bindingTo, grantTo } from "../support/rbac.ts";

const CONTROLLERS = [
  ["replicaset", "serviceaccount", "clusterrole-aggregation"],
  ["endpoint", "endpointslice", "endpointslicemirroring"],
].flat();
const WARNING_FIRST = [
  "security.openshift.io/SecurityContextConstraint",
  "security.openshift.io/SCCExecRestrictions",
  "route.openshift.io/IngressAdmission",
];
const OPTED_IN = [
  { name: "authorization.openshift.io/RestrictSubjectBindings" },
  { name: "network.openshift.io/RestrictedEndpointsAdmission", config: { restrictedCIDRs: ["10.244.0.0/16"] } },
];
const PRIVILEGED = { privileged: true };
const WORKLOADS = { "kube-system": PRIVILEGED, agents: PRIVILEGED, legacy: undefined };

let cluster;
let controllers;
let gateway;

const podsPath = (home) => `/api/v1/namespaces/${home}/pods`;
const specOf = (securityContext) => ({ containers: [{ name: "app", image: "example.com/app:1", securityContext }] });
const asDana = (method, path, body?) => cluster.request(method, path, body, { as: "dana" });
const createPod = (home, name, securityContext?, query = "") =>
  asDana("POST", podsPath(home) + query, { metadata: { name }, spec: specOf(securityContext) });
const annotationsOf = async (home) =>
  (await cluster.request("GET", `/api/v1/namespaces/${home}`)).body.metadata.annotations;
const tryPrivileged = (home) => createPod(home, "trial", PRIVILEGED, "?dryRun=All");

async function kubectl(line) {
  const { code, stderr } = await cluster.kubectl(line.split(" "));
  if (code !== 0) throw new Error(stderr);
}

async function workloadPod(home) {
  const { items } = (await cluster.request("GET", `${podsPath(home)}?labelSelector=app%3Dold`)).body;
  return items.find(({ metadata }) => !metadata.deletionTimestamp);
}

/** As a user with no SCC of her own: relabels the workload's pod, deletes it past a finalizer, and returns its successor. */
async function cycle(home) {
  const { name } = (await workloadPod(home)).metadata;
  const path = `${podsPath(home)}/${name}`;
  const steps = [
    await asDana("PATCH", path, { metadata: { labels: { seen: "yes" }, finalizers: ["example.com/hold"] } }),
    await asDana("DELETE", path),
    await asDana("PATCH", path, { metadata: { finalizers: null } }),
    await asDana("GET", path),
  ];
  expect(
    steps.map(({ status }) => status),
    `${home}: ${steps[0].body.message}`,
  ).toEqual([200, 200, 200, 404]);
  return vi.waitUntil(() => workloadPod(home), 60_000);
}

async function serve(plugins) {
  await gateway?.stop();
  const config = { profiles: ["openshift"], plugins };
  gateway = await startGateway({
    config,
    kubeconfig: cluster.kubeconfig,
    register: true,
    args: ["--namespace", "sluice"],
  });
}

beforeAll(async () => {
  cluster = await startCluster({ args: ["--enable-admission-plugins=ServiceAccount"] });
  // As on a real cluster, each controller has its own account, and so no SCC but the restricted ones.
  const flags = controllerManagerFlags(
    dirname(cluster.kubeconfig),
    await unusedPort(),
    cluster.kubeconfig,
    CONTROLLERS,
  );
  controllers = startDaemon(toolPath("kube-controller-manager"), [...flags, "--use-service-account-credentials"]);
  const labels = { app: "old" };
  await cluster.apply([
    ...["sluice", "agents", "legacy"].map((name) => namespace(name)),
    bindingTo("dana", "edit", ["dana"]),
    ...Object.entries(WORKLOADS).map(([home, securityContext]) => ({
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: { name: "old", namespace: home },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: specOf(securityContext) } },
    })),
  ]);
  for (const home of Object.keys(WORKLOADS)) await controllers.until(async () => !!(await workloadPod(home)));
  await controllers.until(async () => (await tryPrivileged("legacy")).status === 201);

  await kubectl("apply -f deploy/openshift/crds/");
  await kubectl("wait --for=condition=Established --timeout=60s -f deploy/openshift/crds/");
  await kubectl("apply -f deploy/openshift/");
});

afterAll(async () => {
  await gateway?.stop();
  await controllers?.kill();
  await cluster?.stop();
});

describe("the roll-out", () => {
  test("in warn mode, ranges are allotted and nothing is refused or changed", async () => {
    await serve(WARNING_FIRST.map((name) => ({ name, mode: "warn" })));
    await expect.poll(() => annotationsOf("legacy")).toHaveProperty(["openshift.io/sa.scc.mcs"]);
    await expect.poll(async () => String((await tryPrivileged("agents")).headers.warning)).toContain("would refuse");
    for (const [home, securityContext] of Object.entries(WORKLOADS)) {
      expect((await cycle(home)).spec.containers[0].securityContext).toEqual(securityContext);
    }
  });

  test("enforcing spares kube-system and the labelled namespaces", async () => {
    await kubectl("label namespace agents legacy openshift.io/run-level=1");
    await serve(OPTED_IN);
    await cluster.apply(namespace("fresh"));
    await expect.poll(async () => (await tryPrivileged("fresh")).body.message).toContain("fits no");
    for (const [home, securityContext] of Object.entries(WORKLOADS)) {
      expect((await cycle(home)).spec.containers[0].securityContext).toEqual(securityContext);
    }
  });

  test("a namespace comes under SCCs with its old pods still in it", async () => {
    for (const home of ["agents", "legacy"]) {
      const grant = `--clusterrole=system:openshift:scc:privileged --group=system:serviceaccounts:${home}`;
      await kubectl(`-n ${home} create rolebinding old-pods ${grant}`);
      await kubectl(`label namespace ${home} openshift.io/run-level-`);
      const trialScc = async () => (await tryPrivileged(home)).body.metadata?.annotations?.["openshift.io/scc"];
      await expect.poll(trialScc).toBe("privileged");
    }
    expect((await cycle("agents")).metadata.annotations["openshift.io/scc"]).toBe("privileged");
    expect((await cycle("legacy")).metadata.annotations["openshift.io/scc"]).toBe("restricted-v2");
    await kubectl("-n legacy delete rolebinding old-pods");
    await expect.poll(async () => (await tryPrivileged("legacy")).status).toBe(403);
    expect((await cycle("legacy")).metadata.annotations["openshift.io/scc"]).toBe("restricted-v2");
  });
});

describe("once enforced", () => {
  test("a new namespace gets its ranges, and a pod in it a UID from them", async () => {
    await cluster.apply(namespace("shop"));
    await expect.poll(async () => (await createPod("shop", "web")).status).toBe(201);
    const { spec } = (await asDana("GET", `${podsPath("shop")}/web`)).body;
    const annotations = await annotationsOf("shop");
    expect(annotations).toMatchObject({
      "openshift.io/sa.scc.uid-range": `${spec.containers[0].securityContext.runAsUser}/10000`,
      "openshift.io/sa.scc.supplemental-groups": `${spec.securityContext.fsGroup}/10000`,
      "openshift.io/sa.scc.mcs": spec.securityContext.seLinuxOptions.level,
    });
  });

  test("one who may edit a namespace can neither give it a run level nor choose its ids", async () => {
    await cluster.apply(grantTo("dana", { resources: ["namespaces"], verbs: ["patch"] }));
    const edit = (metadata) => asDana("PATCH", "/api/v1/namespaces/shop", { metadata });
    await expect.poll(async () => (await edit({ labels: { team: "red" } })).status).toBe(200);
    for (const metadata of [
      { labels: { "openshift.io/run-level": "1" } },
      { annotations: { "openshift.io/sa.scc.uid-range": "0/10000" } },
    ]) {
      expect((await edit(metadata)).body.message).toContain("the right to use the SCC privileged");
    }
  });

  test("kubectl exec into a privileged pod is refused to a user who could not have created it", async () => {
    await cluster.request("POST", podsPath("shop"), { metadata: { name: "root" }, spec: specOf(PRIVILEGED) });
    const exec = async (...args) => (await cluster.kubectl(["exec", "-n=shop", ...args, "--", "true"])).stderr;
    expect(await exec("root", "--as=dana")).toContain("only for those who could create pod root");
    // Past admission, all that is left to fail is that no node runs the pod.
    expect(await exec("web", "--as=dana")).toContain("does not have a host assigned");
    expect(await exec("root")).toContain("does not have a host assigned");
  });

  test("Kubernetes' controllers may list restricted addresses, and users may not", async () => {
    const status = { podIP: "10.244.0.9", podIPs: [{ ip: "10.244.0.9" }] };
    const labels = { app: "placed" };
    // The controllers list only pods that are on a node.
    const steps = [
      await cluster.request("POST", "/api/v1/nodes", { metadata: { name: "one" } }),
      await cluster.request("POST", podsPath("legacy"), {
        metadata: { name: "placed", labels },
        spec: { ...specOf(undefined), nodeName: "one" },
      }),
      await cluster.request("PATCH", `${podsPath("legacy")}/placed/status`, { status }),
      await cluster.request("POST", "/api/v1/namespaces/legacy/services", {
        metadata: { name: "placed" },
        spec: { selector: labels, ports: [{ port: 80 }] },
      }),
    ];
    expect(steps.map((step) => step.status)).toEqual([201, 201, 200, 201]);
    for (const path of [
      "/api/v1/namespaces/legacy/endpoints",
      "/apis/discovery.k8s.io/v1/namespaces/legacy/endpointslices",
    ]) {
      await expect.poll(async () => JSON.stringify((await cluster.request("GET", path)).body)).toContain("10.244.0.9");
    }
    const { message } = await gateway.review("/validate", {
      object: {
        apiVersion: "v1",
        kind: "Endpoints",
        metadata: { namespace: "legacy" },
        subsets: [{ addresses: [{ ip: status.podIP }] }],
      },
      user: "dana",
    });
    expect(message).toContain("10.244.0.9 is restricted");
  });

  test("an editor may set an Ingress's host, but not change it", async () => {
    const path = "/apis/networking.k8s.io/v1/namespaces/shop/ingresses";
    const spec = (host) => ({ rules: [{ host }] });
    expect((await asDana("POST", path, { metadata: { name: "web" }, spec: spec("a.test") })).status).toBe(201);
    expect((await asDana("PATCH", `${path}/web`, { spec: spec("b.test") })).body.message).toContain("custom-host");
  });

  test("a RoleBindingRestriction holds from the moment it is stored", async () => {
    await cluster.apply({
      apiVersion: "authorization.openshift.io/v1",
      kind: "RoleBindingRestriction",
      metadata: { name: "staff", namespace: "shop" },
      spec: { userrestriction: { users: ["dana"] } },
    });
    await expect(cluster.apply(bindingTo("guest", "view", ["erin"], "shop"))).rejects.toThrow('allows User "erin"');
    await cluster.apply(bindingTo("staff", "view", ["dana"], "shop"));
  });
});
