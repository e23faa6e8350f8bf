import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { clusterPermissions, ownPermissions } from "../../src/install/permissions.ts";
import { resolveConfig } from "../../src/plan/config/load.ts";
import { planLocally } from "../../src/plan/local.ts";
import { rancher } from "../../src/plugins/rancher/profile.ts";
import {
  bound,
  clusterRole,
  crtb,
  EVERYTHING,
  holding,
  make,
  MANAGEMENT,
  on,
  onManagement,
  project,
  prtb,
  RBAC,
  template,
} from "../plugins/rancher/rbac-support.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";

const CLUSTER_KINDS = [
  "Cluster",
  "GlobalRole",
  "GlobalRoleBinding",
  "RoleTemplate",
  "User",
  "UserAttribute",
  "FleetWorkspace",
];
const NAMESPACED_KINDS = ["Project", "ClusterRoleTemplateBinding", "ProjectRoleTemplateBinding"];
const PLUGINS = /^rancher\/(.*role.*|projects|namespaces|users|fleetworkspaces)$/;
const ACCOUNT = "system:serviceaccount:sluice:sluice";
const HOOKS = "/apis/admissionregistration.k8s.io/v1";
const pods = [on("pods", "get")];

let cluster;
let gateway;

const pluralOf = (kind) => `${kind.toLowerCase()}s`;

const crd = (kind) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${pluralOf(kind)}.${MANAGEMENT}` },
  spec: {
    group: MANAGEMENT,
    scope: NAMESPACED_KINDS.includes(kind) ? "Namespaced" : "Cluster",
    names: { kind, plural: pluralOf(kind) },
    versions: [
      {
        name: "v3",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
});

function create(object, as = "admin", query = "") {
  const { apiVersion, kind, metadata } = object;
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
  return cluster.request(
    "POST",
    `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${scope}/${pluralOf(kind)}${query}`,
    object,
    { as },
  );
}

const tryOut = (object, as) => create(object, as, "?dryRun=All");
const statusOf = async (answer) => (await answer).status;

async function created(object, as?) {
  const { status, body } = await create(object, as);
  expect(status, body.message).toBe(201);
  return body;
}

const workspacePaths = (name) => [
  `/api/v1/namespaces/${name}`,
  `/apis/${RBAC}/v1/namespaces/${name}/rolebindings/fleetworkspace-admin-binding-${name}`,
  `/apis/${RBAC}/v1/clusterroles/fleetworkspace-own-${name}`,
  `/apis/${RBAC}/v1/clusterrolebindings/fleetworkspace-own-binding-${name}`,
];
const workspaceObjects = (name) => Promise.all(workspacePaths(name).map((path) => cluster.request("GET", path)));
const furnished = (name) => expect.poll(async () => (await workspaceObjects(name))[3].status).toBe(200);

/** What an install grants for these plugins, and the replicas' own Lease. */
async function gatewayGrants(plugins) {
  const given = { version: 1, plugins: plugins.map(({ name }) => ({ name })) };
  const { spec, config } = await resolveConfig(given, { folder: ".", placeOf: () => "config" });
  const { plan } = await planLocally(spec);
  const ownLease = { apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["get", "create", "update"] };
  const own = { apiVersion: `${RBAC}/v1`, metadata: { name: "own", namespace: "sluice" } };
  return [
    clusterRole("sluice", clusterPermissions(plan, config)),
    { ...own, kind: "Role", rules: [ownLease, ...ownPermissions(plan.policies)] },
    {
      ...own,
      kind: "RoleBinding",
      roleRef: { kind: "Role", name: "own" },
      subjects: [{ kind: "User", name: ACCOUNT }],
    },
  ];
}

beforeAll(async () => {
  cluster = await startCluster();
  const plugins = rancher.plugins.filter(({ name }) => PLUGINS.test(name));
  const mayCreate = [onManagement("*", "create"), on("namespaces", "create")];
  await cluster.apply([
    ...[...CLUSTER_KINDS, ...NAMESPACED_KINDS].map(crd),
    ...["sluice", "prod"].map((name) => namespace(name)),
    make("Cluster", "prod"),
    ...(await gatewayGrants(plugins)),
    bound(ACCOUNT, "sluice"),
    clusterRole("fleetworkspace-admin", [on("secrets", "*")]),
    ...holding("admin", EVERYTHING),
    ...["ann", "bob"].flatMap((user) => holding(user, mayCreate)),
    template("cluster-pods", "cluster", pods),
    template("project-pods", "project", pods),
  ]);
  gateway = await startGateway({
    kubeconfig: cluster.kubeconfigFor(await cluster.tokenFor("sluice", "sluice")),
    config: { plugins: plugins.map(({ name }) => ({ name })) },
    args: ["--namespace", "sluice"],
    register: true,
    workers: 2,
  });
  const refusals = [make("GlobalRole", "probe", { builtin: true }), make("GlobalRoleBinding", "probe")];
  const areHooksLive = async () => {
    const [validated, mutated] = await Promise.all(refusals.map((object) => tryOut(object)));
    return validated.status === 400 && mutated.body.message?.includes(".mutate.");
  };
  await vi.waitUntil(areHooksLive, { timeout: 90_000, interval: 100 });
});

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

test("a user cannot grant more than they hold, and can once they are bound to it", async () => {
  const grant = crtb("zoe", "prod", "cluster-pods");
  expect(await create(grant, "ann")).toMatchObject({
    status: 422,
    body: { message: expect.stringContaining("get on pods") },
  });
  await created(crtb("ann", "prod", "cluster-pods"));
  await expect.poll(() => statusOf(create(grant, "ann"))).toBe(201);

  await cluster.request("DELETE", `/apis/${MANAGEMENT}/v3/namespaces/prod/clusterroletemplatebindings/ann`);
  await expect.poll(() => statusOf(tryOut(crtb("max", "prod", "cluster-pods"), "ann"))).toBe(422);
});

test("the same holds for a global role, through Kubernetes' RBAC", async () => {
  const role = make("GlobalRole", "nodes", { rules: [on("nodes", "list")] });
  expect(await create(role, "bob")).toMatchObject({
    status: 403,
    body: { message: expect.stringContaining("list on nodes") },
  });
  await cluster.apply([clusterRole("nodes", role.rules), bound("bob", "nodes")]);
  await expect.poll(() => statusOf(create(role, "bob"))).toBe(201);
  const binding = await created(make("GlobalRoleBinding", "zoe", { userName: "zoe", globalRoleName: "nodes" }), "bob");
  expect(binding.metadata.ownerReferences).toMatchObject([{ kind: "GlobalRole", name: "nodes" }]);
});

test("a project, a template and a binding to both pass back to back", async () => {
  for (let round = 0; round < 20; round++) {
    const [{ metadata, status }] = await Promise.all([
      created(project(undefined, "prod", { metadata: { generateName: "p-" } })),
      created(template(`fresh-${round}`, "project", pods)),
    ]);
    const binding = prtb(`zoe-${round}`, `prod:${metadata.name}`, `fresh-${round}`);
    await created({ ...binding, metadata: { ...binding.metadata, namespace: "prod" } });
    expect(status.backingNamespace).toBe(`prod-${metadata.name}`);
  }
});

describe("Fleet workspaces", () => {
  test("a dry run writes nothing", async () => {
    expect(await statusOf(tryOut(make("FleetWorkspace", "trial"), "ann"))).toBe(201);
    expect((await workspaceObjects("trial")).map(({ status }) => status)).toEqual([404, 404, 404, 404]);
  });

  test("a stored workspace gives its creator their rights", async () => {
    await created(make("FleetWorkspace", "edge"), "ann");
    await furnished("edge");
    const [home, adminBinding, role, ownBinding] = (await workspaceObjects("edge")).map(({ body }) => body);
    expect(home.metadata.labels).toMatchObject({ "app.kubernetes.io/managed-by": "rancher" });
    expect(role.metadata.ownerReferences).toMatchObject([{ uid: home.metadata.uid }]);
    for (const { subjects } of [adminBinding, ownBinding])
      expect(subjects).toMatchObject([{ kind: "User", name: "ann" }]);
    for (const path of ["/api/v1/namespaces/edge/secrets", `/apis/${MANAGEMENT}/v3/fleetworkspaces/edge`]) {
      await expect.poll(() => statusOf(cluster.request("GET", path, undefined, { as: "ann" }))).toBe(200);
    }
  });

  test("repeating it is safe, and gives another user nothing", async () => {
    await created(make("FleetWorkspace", "twice"), "ann");
    await furnished("twice");
    expect(await create(make("FleetWorkspace", "twice"), "ann")).toMatchObject({ body: { reason: "AlreadyExists" } });
    expect(await statusOf(create(make("FleetWorkspace", "twice"), "bob"))).toBe(403);
    expect((await workspaceObjects("twice"))[3].body.subjects).toMatchObject([{ name: "ann" }]);
  });

  test("one that is refused after Sluice has answered leaves nothing behind", async () => {
    const named = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "no-doomed" } };
    const resourceRules = [
      { apiGroups: [MANAGEMENT], apiVersions: ["v3"], resources: ["fleetworkspaces"], operations: ["CREATE"] },
    ];
    const validations = [{ expression: "!object.metadata.name.endsWith('doomed')" }];
    await cluster.apply([
      { ...named, kind: "ValidatingAdmissionPolicy", spec: { matchConstraints: { resourceRules }, validations } },
      {
        ...named,
        kind: "ValidatingAdmissionPolicyBinding",
        spec: { policyName: "no-doomed", validationActions: ["Deny"] },
      },
    ]);
    await expect.poll(() => statusOf(tryOut(make("FleetWorkspace", "doomed")))).toBe(422);

    expect(await statusOf(create(make("FleetWorkspace", "doomed"), "ann"))).toBe(422);
    await created(make("FleetWorkspace", "later"), "ann");
    await furnished("later");
    expect((await workspaceObjects("doomed")).map(({ status }) => status)).toEqual([404, 404, 404, 404]);
  });
});

test("of Users created at once with one username, one is stored, and no reservation stays", async () => {
  for (const username of ["kim", "lee", "sam"]) {
    const twins = ["a", "b", "c", "d"].map((twin) =>
      statusOf(create(make("User", `${username}-${twin}`, { username }))),
    );
    expect((await Promise.all(twins)).toSorted((a, b) => a - b)).toEqual([201, 400, 400, 400]);
  }
  const leases = "/apis/coordination.k8s.io/v1/leases?labelSelector=sluice.internal/reserved-for";
  await expect.poll(async () => (await cluster.request("GET", leases)).body.items).toEqual([]);
});

test("the registration keeps rancher-webhook's failure policies and selectors", async () => {
  const { webhooks } = (await cluster.request("GET", `${HOOKS}/validatingwebhookconfigurations/sluice`)).body;
  const lenient = webhooks.filter(({ failurePolicy }) => failurePolicy === "Ignore");
  expect(lenient).toMatchObject([{ rules: [{ resources: ["namespaces"], operations: ["CREATE"] }] }]);
  expect(lenient[0].namespaceSelector.matchExpressions).toContainEqual(
    expect.objectContaining({ operator: "In", values: ["kube-system"] }),
  );
  const onRoles = webhooks.find(({ rules }) => rules.some(({ resources }) => resources.includes("roles")));
  expect(onRoles.objectSelector.matchExpressions).toEqual([
    { key: "authz.management.cattle.io/gr-owner", operator: "Exists" },
  ]);
});

test("webhook configurations with rancher-webhook's paths work in place of Sluice's own", async () => {
  await gateway.stop();
  gateway = await startGateway({ kubeconfig: cluster.kubeconfig, config: { profiles: ["rancher"] } });
  const [port, caBundle] = [gateway.port, gateway.ca().toString("base64")];
  for (const [kind, step] of [
    ["Mutating", "mutation"],
    ["Validating", "validation"],
  ]) {
    await cluster.request("DELETE", `${HOOKS}/${kind.toLowerCase()}webhookconfigurations/sluice`);
    await created({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: `${kind}WebhookConfiguration`,
      metadata: { name: "rancher.cattle.io" },
      webhooks: [
        {
          name: `rancher.cattle.io.projects.${MANAGEMENT}`,
          clientConfig: { url: `https://127.0.0.1:${port}/v1/webhook/${step}/projects.${MANAGEMENT}`, caBundle },
          rules: [{ apiGroups: [MANAGEMENT], apiVersions: ["v3"], resources: ["projects"], operations: ["CREATE"] }],
          admissionReviewVersions: ["v1", "v1beta1"],
          sideEffects: "None",
        },
      ],
    });
  }
  const lopsided = project("lopsided", "prod", { spec: { resourceQuota: {} } });
  await expect
    .poll(async () => (await tryOut(lopsided)).body.message)
    .toMatch(/"rancher\.cattle\.io\.projects.*namespaceDefaultResourceQuota/);
  const generated = project(undefined, "prod", { metadata: { generateName: "p-" } });
  await expect.poll(async () => (await create(generated)).body.status?.backingNamespace).toMatch(/^prod-p-/);
});
