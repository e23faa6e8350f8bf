import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";

const SCC = "security.openshift.io/SecurityContextConstraint";
const WORKERS = 3;
const RBAC = "rbac.authorization.k8s.io/v1";
const ranges = {
  annotations: { "openshift.io/sa.scc.uid-range": "1000650000/10000", "openshift.io/sa.scc.mcs": "s0:c26,c5" },
};

/** Tells which worker judged. Its short spin lets a burst spread over the pool. */
const WITNESS = `import { threadId } from "node:worker_threads";
  ${pluginSource(`mutate({ name }, { warn }) {
    if (name !== "witnessed") return;
    for (const end = Date.now() + 10; Date.now() < end; );
    warn(String(threadId));
  }`)}`;

let cluster;
let gateway;

const binding = (name, role, user) => ({
  apiVersion: RBAC,
  kind: "RoleBinding",
  metadata: { name, namespace: "shop" },
  roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
  subjects: [{ kind: "User", name: user }],
});

const podWith = (name, securityContext) =>
  pod(name, { spec: { containers: [{ name: "app", image: "app", securityContext }] } });
const kubectlApply = (object, ...flags) =>
  cluster.kubectl(["apply", "--as=alice", "--validate=false", "-o=json", "-f=-", ...flags], {
    input: JSON.stringify(object),
  });

/** The SCC that each worker gives the pod, once all of them have answered. Any refusal shows as `undefined`. */
async function sccsOnEveryWorker(securityContext) {
  const [workers, sccs] = [new Set(), new Set()];
  while (workers.size < WORKERS && !sccs.has(undefined)) {
    const burst = Array.from({ length: 24 }, () =>
      gateway.review("/mutate", { object: podWith("witnessed", securityContext) }),
    );
    for (const { warnings, patch } of await Promise.all(burst)) {
      workers.add(warnings?.[0]);
      sccs.add(patch?.find(({ path }) => path === "/metadata/annotations").value["openshift.io/scc"]);
    }
  }
  return [...sccs];
}

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.apply("deploy/openshift/crds/securitycontextconstraints.yaml");
  await cluster.apply("deploy/openshift/sccs.yaml");
  await cluster.apply([
    namespace("shop", ranges),
    {
      apiVersion: RBAC,
      kind: "ClusterRole",
      metadata: { name: "pods" },
      rules: [{ apiGroups: [""], resources: ["pods", "pods/ephemeralcontainers"], verbs: ["*"] }],
    },
    binding("pods", "pods", "alice"),
  ]);
  const config = { plugins: [{ name: SCC }] };
  gateway = await startGateway({
    kubeconfig: cluster.kubeconfig,
    register: true,
    workers: WORKERS,
    config,
    plugins: { witness: WITNESS },
  });
  const probe = () => kubectlApply(podWith("probe", { privileged: true }), "--dry-run=server");
  await vi.waitUntil(async () => (await probe()).stderr.includes("sluice"), 60_000);
});

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

test("only what the plugin needs is registered", async () => {
  const { body } = await cluster.request(
    "GET",
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice",
  );
  expect(body.webhooks).toMatchObject([
    {
      failurePolicy: "Fail",
      rules: [{ resources: ["pods", "pods/ephemeralcontainers", "pods/resize"], operations: ["CREATE", "UPDATE"] }],
    },
    { failurePolicy: "Ignore", matchConditions: [{ name: "sluice.internal/new-template" }] },
  ]);
});

test("kubectl apply has a plain pod defaulted, and may label it afterwards", async () => {
  const { stdout, stderr } = await kubectlApply(pod("plain"));
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({
    metadata: { annotations: { "openshift.io/scc": "restricted-v2" } },
    spec: {
      securityContext: { fsGroup: 1000650000, seLinuxOptions: { level: "s0:c26,c5" } },
      containers: [{ securityContext: { runAsUser: 1000650000, capabilities: { drop: ["ALL"] } } }],
    },
  });
  expect(await cluster.kubectl(["label", "--as=alice", "-n=shop", "pod/plain", "a=b"])).toMatchObject({ code: 0 });
});

test("a privileged pod is refused, and so is a privileged ephemeral container", async () => {
  const { code, stderr } = await kubectlApply(podWith("root", { privileged: true }));
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/restricted-v2.*containers\[0\]\.securityContext\.privileged/s),
  });

  await kubectlApply(pod("debugged"));
  const debug = (securityContext) =>
    cluster.request(
      "PATCH",
      "/api/v1/namespaces/shop/pods/debugged/ephemeralcontainers",
      { spec: { ephemeralContainers: [{ name: "shell", image: "shell", securityContext }] } },
      { as: "alice" },
    );
  expect((await debug({ privileged: true })).body.message).toContain(
    "ephemeralContainers[0].securityContext.privileged",
  );
  expect((await debug({})).body).toMatchObject({
    spec: { ephemeralContainers: [{ securityContext: { runAsUser: 1000650000 } }] },
  });
});

test("a new RoleBinding, and its removal, change the verdict on every worker", async () => {
  const privileged = { privileged: true };
  expect(await sccsOnEveryWorker(privileged)).toEqual([undefined]);
  await cluster.apply(binding("root", "system:openshift:scc:privileged", "alice"));
  await expect.poll(async () => (await kubectlApply(podWith("root", privileged))).code).toBe(0);
  expect(await sccsOnEveryWorker(privileged)).toEqual(["privileged"]);

  await cluster.request("DELETE", `/apis/${RBAC}/namespaces/shop/rolebindings/root`);
  await expect.poll(() => sccsOnEveryWorker(privileged)).toEqual([undefined]);
});

test("a new SCC changes the verdict on every worker", async () => {
  const asRoot = { runAsUser: 0 };
  const { body: anyuid } = await cluster.request(
    "GET",
    "/apis/security.openshift.io/v1/securitycontextconstraints/anyuid",
  );
  expect(await sccsOnEveryWorker(asRoot)).toEqual([undefined]);
  await cluster.apply({ ...anyuid, metadata: { name: "legacy" }, priority: null, users: ["alice"], groups: [] });
  await expect.poll(async () => (await kubectlApply(podWith("legacy", asRoot))).code).toBe(0);
  expect(await sccsOnEveryWorker(asRoot)).toEqual(["legacy"]);
});

test("a pod waits for a new namespace to get its ranges", async () => {
  await cluster.apply(namespace("late"));
  const waiting = gateway.review("/mutate", { object: { ...pod(), metadata: { name: "early", namespace: "late" } } });
  await cluster.request("PATCH", "/api/v1/namespaces/late", { metadata: ranges });
  expect(await waiting).toMatchObject({ allowed: true });
});
