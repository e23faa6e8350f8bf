import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { pluralOf } from "../../src/kube/state-kinds.ts";
import { startCluster } from "../support/cluster.ts";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";
import { ANY_CREATE, configMap, deployment, documents } from "../simulator/support.ts";

const RBAC = "rbac.authorization.k8s.io";
const READER = "system:serviceaccount:kube-system:reader";
const JUDGED = {
  apiGroups: ["", "apps", "batch", RBAC, "networking.k8s.io", "example.com"],
  apiVersions: ["*"],
  resources:
    "pods services secrets configmaps persistentvolumeclaims deployments statefulsets daemonsets jobs cronjobs rolebindings networkpolicies mice".split(
      " ",
    ),
  operations: ["*"],
};

/** What both plugins do rests on fields that only the API server's defaults supply. */
const plugins = {
  stamp: pluginSource(
    `mutate({ object, namespace }) {
      if (!object || namespace !== "shop") return;
      (object.metadata.labels ??= {}).stamped = object.type ?? object.spec?.type ?? object.spec?.dnsPolicy ?? "yes";
      if (object.metadata.labels.sidecar && !object.spec.containers.some(({ name }) => name === "proxy"))
        object.spec.containers.push({ name: "proxy", image: "proxy:1", resources: { limits: { cpu: 0.1 } } });
    }`,
    JUDGED,
  ),
  guard: pluginSource(
    `writes: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps", verbs: ["create"] } },
    reads: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" } },
    async validate({ object, oldObject, name, userInfo }, { deny, warn, write }) {
      if (!object) return oldObject.data?.keep && deny("it must be kept", { code: 409 });
      if (oldObject?.data?.keep && !object.data?.keep) deny("keep may not be removed");
      for (const { name, imagePullPolicy, resources, ports = [] } of object.spec?.containers ?? []) {
        if (imagePullPolicy === "Always") warn(name + " is pulled each time");
        if (resources.requests?.memory === "4Gi") deny(name + " asks for too much", { code: 422 });
        if (ports.some(({ hostPort }) => hostPort === 22)) deny("port 22 is taken");
      }
      if (object.data?.password === btoa("1234")) deny("the password is weak");
      if (object.subjects?.some(({ apiGroup }) => apiGroup)) warn("bound by one of " + userInfo.groups.toSorted());
      if (name === "writer") await write.maps.create({ metadata: { generateName: "note-", namespace: "shop" } });
    }`,
    JUDGED,
  ),
};

const inShop = (apiVersion, kind, name, fields) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "shop" },
  ...fields,
});
const app = (more = {}, spec = {}) => ({ containers: [{ name: "app", image: "example.com/app:1", ...more }], ...spec });
const podWith = (name, container, spec) => pod(name, { spec: app(container, spec) });
const binding = (name, role, subject) =>
  inShop(`${RBAC}/v1`, "RoleBinding", name, { roleRef: { kind: "ClusterRole", name: role }, subjects: [subject] });
const workload = (kind, name, spec, more) => {
  const made = deployment(name, spec);
  return { ...made, kind, spec: { ...made.spec, ...more } };
};
const openSchema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
const crd = (group, name, kind, plural) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.${group}` },
  spec: {
    group,
    scope: "Namespaced",
    names: { kind, plural },
    versions: [{ name, served: true, storage: true, schema: openSchema }],
  },
});
const jobSpec = { template: { spec: app({}, { restartPolicy: "Never" }) } };
const claimSpec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1024Mi" } } };
const admin = { serviceAccountName: "admin" };

const MANIFESTS = [
  pod("plain"),
  pod("", { metadata: { generateName: "generated-", namespace: "shop", labels: {}, annotations: null } }),
  pod("sidecar", { metadata: { name: "sidecar", namespace: "shop", labels: { sidecar: "on" } } }),
  podWith("root", { securityContext: { runAsUser: 0 } }),
  podWith("root-by-account", { securityContext: { runAsUser: 0 } }, admin),
  podWith("latest", { image: "example.com:5000/app", resources: { limits: { cpu: 0.5, memory: "1024Mi" } } }),
  podWith("greedy", { resources: { limits: { memory: "4096Mi" } } }),
  podWith("ssh", { ports: [{ containerPort: 22 }] }, { hostNetwork: true, ...admin }),
  podWith("host", { ports: [{ containerPort: 80 }] }, { hostNetwork: true, priorityClassName: "urgent", ...admin }),
  podWith("host-path", {}, { volumes: [{ name: "root", hostPath: { path: "/" } }] }),
  podWith("no-token", { env: [], stdin: false }, { automountServiceAccountToken: false, hostPID: false }),
  podWith(
    "rich",
    {
      env: [
        { name: "A", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
        { name: "B", valueFrom: { resourceFieldRef: { resource: "limits.cpu" } } },
        { name: "C", value: "" },
      ],
      livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 0 },
      readinessProbe: { grpc: { port: 81 } },
      volumeMounts: [{ name: "scratch", mountPath: "/scratch", readOnly: false }],
    },
    {
      initContainers: [{ name: "init", image: `init@sha256:${"a".repeat(64)}` }],
      tolerations: [{ key: "node.kubernetes.io/not-ready", operator: "Exists" }],
      volumes: [
        { name: "scratch" },
        { name: "memory", emptyDir: { sizeLimit: "1.5Gi" } },
        { name: "settings", configMap: { name: "settings" } },
        { name: "keys", secret: { secretName: "keys" } },
      ],
    },
  ),
  pod("elsewhere", { metadata: { name: "elsewhere", namespace: "missing" } }),
  inShop("v1", "Service", "inside", { spec: { clusterIP: "None", ports: [{ port: 80 }] } }),
  inShop("v1", "Service", "outside", { spec: { type: "ExternalName", externalName: "example.com" } }),
  inShop("v1", "Secret", "weak", { stringData: { password: "1234" } }),
  inShop("v1", "PersistentVolumeClaim", "claim", { spec: claimSpec }),
  inShop("networking.k8s.io/v1", "NetworkPolicy", "egress", { spec: { egress: [{ ports: [{ port: 53 }] }] } }),
  inShop("example.com/v1", "Mouse", "jerry", { spec: { type: "grey" } }),
  binding("viewers", "view", { kind: "Group", name: "viewers" }),
  configMap("writer", { a: "b" }),
  deployment("shop", app()),
  workload("DaemonSet", "agent", app()),
  inShop("batch/v1", "CronJob", "nightly", { spec: { schedule: "@daily", jobTemplate: { spec: jobSpec } } }),
];

const WORKLOADS = [
  deployment("front", app({ resources: { limits: { cpu: 1 } } })),
  workload("StatefulSet", "db", app({}, admin), {
    serviceName: "db",
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec }],
  }),
  inShop("batch/v1", "Job", "once", { spec: jobSpec }),
];

let cluster;
let gateway;
let logs;
let kubeconfig;

function pathOf({ apiVersion, kind, metadata }) {
  const resource = kind === "Mouse" ? "mice" : pluralOf(kind);
  return `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}/namespaces/${metadata.namespace}/${resource}`;
}

const auditLog = () =>
  readFileSync(join(logs, "audit.log"), "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

async function offline(command, args, input?) {
  const flags = ["--config", join(gateway.folder, "config.json"), "--kubeconfig", kubeconfig];
  return runSluice([command, ...flags, ...args], { input }).ended;
}

async function review(manifests, ...flags) {
  const { stdout, stderr } = await offline(
    "review",
    ["--as=alice", "--as-group=dev", "--output=json", ...flags, "-"],
    documents(...manifests),
  );
  expect(stderr).toBe("");
  const { results, broken } = JSON.parse(stdout);
  expect(broken).toEqual([]);
  return results;
}

const withoutRandomNames = (value) => JSON.parse(JSON.stringify(value).replace(/(?<=kube-api-access-)\w{5}/g, "xxxxx"));

/** Less what the server adds after the mutators have run. */
function comparable({ metadata: { labels, annotations = {}, finalizers, namespace }, status: _status, ...fields }) {
  const { "deprecated.daemonset.template.generation": _generation, ...kept } = annotations;
  for (const key of ["clusterIPs", "ipFamilies", "ipFamilyPolicy"]) delete fields.spec?.[key];
  return withoutRandomNames({ ...fields, metadata: { labels, annotations: kept, finalizers, namespace } });
}

/** The server's answer in the terms of a review's result. Its audit log has the patches that Sluice sent. */
async function askServer(method, path, body) {
  const answer = await cluster.request(method, `${path}?dryRun=All`, body, { as: "alice", groups: ["dev"] });
  const { annotations = {} } = await vi.waitUntil(
    () => auditLog().find(({ auditID }) => auditID === answer.headers["audit-id"]),
    { timeout: 60_000 },
  );
  const patches = Object.entries(annotations).filter(([key]) => key.startsWith("patch.webhook"));
  const allowed = answer.status < 300;
  return {
    verdict: {
      allowed,
      code: allowed ? undefined : answer.status,
      message: allowed ? undefined : answer.body.message.split("denied the request: ")[1],
      warnings: [answer.headers.warning ?? []].flat().map((it) => JSON.parse(it.slice("299 - ".length))),
    },
    object: answer.body,
    patches: patches.map(([, text]) => JSON.parse(text).patch),
  };
}

const verdictOf = ({ allowed, code, message, plugin, warnings }) => ({
  allowed,
  code,
  message: plugin && `${plugin}: ${message}`,
  warnings,
});
const byPath = (patch) => patch.toSorted((left, right) => left.path.localeCompare(right.path));

beforeAll(async () => {
  const policy = {
    apiVersion: "audit.k8s.io/v1",
    kind: "Policy",
    omitStages: ["RequestReceived"],
    rules: [
      { level: "Request", users: [READER] },
      { level: "RequestResponse", verbs: ["create", "update", "delete"] },
    ],
  };
  logs = folderWith({ "policy.json": policy });
  cluster = await startCluster({
    args: [
      "--enable-admission-plugins=ServiceAccount",
      `--audit-policy-file=${logs}/policy.json`,
      `--audit-log-path=${logs}/audit.log`,
    ],
    controllers: ["deployment", "replicaset", "statefulset", "job"],
    controllerArgs: ["--use-service-account-credentials"],
  });
  await cluster.apply("deploy/openshift/crds/securitycontextconstraints.yaml");
  await cluster.apply("deploy/openshift/sccs.yaml");
  const annotations = { "openshift.io/sa.scc.uid-range": "1000650000/10000", "openshift.io/sa.scc.mcs": "s0:c26,c5" };
  const everywhere = (name, subject) => ({
    ...binding(name, "everything", subject),
    kind: "ClusterRoleBinding",
    metadata: { name },
  });
  const role = (name, rule) => ({ apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata: { name }, rules: [rule] });
  await cluster.apply([
    namespace("shop", { annotations }),
    crd("example.com", "v1", "Mouse", "mice"),
    role("everything", { apiGroups: JUDGED.apiGroups, resources: ["*"], verbs: ["*"] }),
    role("any-scc", { apiGroups: ["security.openshift.io"], resources: ["*"], verbs: ["use"] }),
    everywhere("alice", { kind: "User", name: "alice" }),
    {
      ...everywhere("reader", { kind: "User", name: READER }),
      roleRef: { kind: "ClusterRole", name: "cluster-admin" },
    },
    binding("any-scc", "any-scc", { kind: "ServiceAccount", name: "admin" }),
    inShop("v1", "ServiceAccount", "default"),
    inShop("v1", "ServiceAccount", "admin", { imagePullSecrets: [{ name: "registry" }] }),
    inShop("v1", "LimitRange", "limits", {
      spec: { limits: [{ type: "Container", default: { "ephemeral-storage": "1Gi" } }] },
    }),
    { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "urgent" }, value: 7 },
    configMap("kept", { keep: "yes", colour: "red" }),
    podWith("older-than-the-policy", { securityContext: { privileged: false, runAsUser: 0 } }),
  ]);
  kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("kube-system", "reader"));
  const config = { plugins: [{ name: "security.openshift.io/SecurityContextConstraint" }] };
  gateway = await startGateway({ kubeconfig: cluster.kubeconfig, register: true, config, plugins });
  const isCalled = async () => {
    const [plain, greedy] = await Promise.all(
      [MANIFESTS[0], MANIFESTS[6]].map((it) => cluster.request("POST", `${pathOf(it)}?dryRun=All`, it)),
    );
    return plain.body.metadata?.labels?.stamped && greedy.status === 422;
  };
  await vi.waitUntil(isCalled, { timeout: 60_000, interval: 200 });
}, 240_000);

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
  rmSync(logs, { recursive: true });
});

test("gives the API server's verdicts, warnings, patches and objects", async () => {
  const results = (await review(MANIFESTS)).filter(({ podOf }) => !podOf);
  expect(results.filter(({ allowed }) => !allowed).map(({ name }) => name)).toEqual([
    "root",
    "greedy",
    "ssh",
    "host-path",
    "elsewhere",
    "weak",
  ]);
  for (const [at, manifest] of MANIFESTS.entries()) {
    const { name } = results[at];
    const server = await askServer("POST", pathOf(manifest), manifest);
    expect.soft(verdictOf(results[at]), name).toEqual(server.verdict);
    if (!server.verdict.allowed || !results[at].allowed) continue;
    expect.soft(comparable(results[at].object), name).toEqual(comparable(server.object));
    // A review's patch also holds the sidecar's defaults.
    if (name !== "sidecar") expect.soft([byPath(results[at].patch)], name).toEqual(server.patches.map(byPath));
  }
});

test("takes the old object of an update or a delete from the cluster", async () => {
  const changed = configMap("kept", { colour: "blue" });
  const path = `${pathOf(changed)}/kept`;
  const [[updated], [deleted], [merged]] = await Promise.all(
    ["update", "delete", "apply"].map((it) => review([changed], `--operation=${it}`)),
  );
  expect(verdictOf(updated)).toEqual((await askServer("PUT", path, changed)).verdict);
  expect(verdictOf(deleted)).toEqual((await askServer("DELETE", path)).verdict);
  expect([updated.code, deleted.code]).toEqual([403, 409]);
  const applied = await cluster.kubectl(["apply", "--dry-run=server", "--validate=false", "-o=json", "-f=-"], {
    input: documents(changed),
  });
  expect(merged.object.data).toEqual(JSON.parse(applied.stdout).data);
});

test("judges a workload's template as the pod that its controller then creates", async () => {
  const predicted = (await review(WORKLOADS)).filter(({ kind }) => kind === "Pod");
  await cluster.apply(WORKLOADS);
  for (const { podOf, object, user } of predicted) {
    const isOfIt = ({ metadata }) => metadata.name.startsWith(`${podOf.name}-`);
    const listed = async () => (await cluster.request("GET", pathOf(object))).body.items.find(isOfIt);
    const real = await vi.waitUntil(listed, { timeout: 60_000, interval: 200 });
    const outline = ({ spec, metadata: { labels, annotations, ownerReferences } }) =>
      withoutRandomNames({
        spec,
        labels: Object.keys(labels).sort(),
        scc: annotations["openshift.io/scc"],
        owner: ownerReferences[0].kind,
      });
    expect.soft(outline(object), podOf.name).toEqual(outline(real));
    const isCreation = ({ verb, responseObject }) =>
      verb === "create" && responseObject?.metadata.uid === real.metadata.uid;
    expect(user).toBe((await vi.waitUntil(() => auditLog().find(isCreation), { timeout: 60_000 })).user.username);
  }
  expect(predicted).toHaveLength(WORKLOADS.length);
});

test("audits every page, and finds only what the policy would refuse", async () => {
  const many = Array.from({ length: 260 }, (_, at) => configMap(`m${at}`, {}, { namespace: "kube-public" }));
  for (const map of [...many, configMap("writer")]) await cluster.request("POST", pathOf(map), map);
  const { code, stdout } = await offline("audit", ["-n", "shop", "-o", "json"]);
  const { results, unlisted } = JSON.parse(stdout);
  expect(results.filter(({ result }) => result !== "warn").map(({ name, result }) => [name, result])).toEqual([
    ["older-than-the-policy", "fail"],
  ]);
  expect([code, unlisted]).toEqual([1, []]);
  expect(JSON.parse((await offline("audit", ["-n", "kube-public", "-o", "json"])).stdout).summary).toMatchObject({
    fail: 0,
    pass: expect.toSatisfy((count) => count >= 260),
  });
});

test("says which kinds it may not list, and does not pass", async () => {
  const limited = cluster.kubeconfigFor(await cluster.tokenFor("shop", "default"));
  const folder = folderWith({
    "c.json": { version: 1, plugins: [{ name: "stamp", module: join(gateway.folder, "stamp.mjs") }] },
  });
  const { code, stderr } = await runSluice(["audit", "--config", `${folder}/c.json`, "--kubeconfig", limited]).ended;
  rmSync(folder, { recursive: true });
  expect(stderr).toMatch(/the audit is incomplete: secrets: .*forbidden/);
  expect(code).toBe(2);
});

test("a wildcard rule audits all that can be listed, and the API server takes its reports", async () => {
  const folder = folderWith({
    "c.json": { version: 1, plugins: [{ name: "any", module: "any.mjs" }] },
    "any.mjs": pluginSource("validate() {}", ANY_CREATE),
  });
  const audit = (...flags) =>
    runSluice(["audit", "--config", `${folder}/c.json`, "--kubeconfig", kubeconfig, ...flags]).ended;
  const [everything, reports] = await Promise.all([audit(), audit("-n", "shop", "-o", "policyreport")]);
  rmSync(folder, { recursive: true });
  expect(everything).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/^(\d+) objects: \1 pass/) });
  await cluster.apply(crd("wgpolicyk8s.io", "v1alpha2", "PolicyReport", "policyreports"));
  const created = await cluster.kubectl(["create", "--dry-run=server", "--validate=false", "-f=-"], {
    input: reports.stdout,
  });
  expect(created).toMatchObject({ code: 0, stderr: "" });
});

test("neither command writes, though a plugin does and the user may", async () => {
  const [{ trace }] = await review([configMap("writer")], "--explain");
  expect(trace.flatMap(({ writes }) => writes)).toEqual(["maps.create(shop/note-): discarded"]);
  await review([pod()]);
  expect((await offline("audit", [])).stdout).toContain("older-than-the-policy");
  const calls = auditLog().filter(
    ({ user, verb }) => user.username === READER && !["get", "list", "watch"].includes(verb),
  );
  expect(new Set(calls.map(({ verb, objectRef }) => `${verb} ${objectRef.resource}`))).toEqual(
    new Set(["create subjectaccessreviews"]),
  );
});
