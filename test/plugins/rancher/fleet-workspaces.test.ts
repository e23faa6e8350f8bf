import { expect, test, vi } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { namespace } from "../../support/plugins.ts";
import plugin from "../../../src/plugins/rancher/fleetworkspaces/plugin.ts";
import { createTester } from "../../../src/simulator/testing/index.ts";
import { clusterRole, holding, make, on, rancherJudge, withMetadata } from "./rbac-support.ts";

const UNCONFIRMED = "sluice.internal/unconfirmed-workspace";
const MANAGED = { labels: { "app.kubernetes.io/managed-by": "rancher" } };
const ADMIN_RULES = [on("secrets", "*")];
const optIn = (value) => ({
  annotations: { "field.cattle.io/allow-fleetworkspace-creation-for-existing-namespace": value },
});
const workspace = (name, metadata?) => make("FleetWorkspace", name, { metadata });

const judge = await rancherJudge([
  clusterRole("fleetworkspace-admin", ADMIN_RULES),
  namespace("managed", MANAGED),
  namespace("opted", optIn("true")),
  namespace("loose", optIn("True")),
  ...holding("ann", ADMIN_RULES, "opted"),
]);

test("a workspace gets a namespace, and its creator the rights to both", async () => {
  const { allowed, writes } = await judge.mutate({ object: workspace("edge"), user: "ann" });
  const subjects = [{ kind: "User", name: "ann" }];
  expect(allowed).toBe(true);
  expect(writes.map(({ object }) => object)).toMatchObject([
    namespace("edge", MANAGED),
    {
      kind: "RoleBinding",
      metadata: { name: "fleetworkspace-admin-binding-edge", namespace: "edge" },
      roleRef: { name: "fleetworkspace-admin" },
      subjects,
    },
    {
      kind: "ClusterRole",
      metadata: {
        name: "fleetworkspace-own-edge",
        labels: { [UNCONFIRMED]: "binding" },
        ownerReferences: [{ kind: "Namespace", name: "edge" }],
      },
      rules: [
        { apiGroups: ["management.cattle.io"], resources: ["fleetworkspaces"], resourceNames: ["edge"], verbs: ["*"] },
      ],
    },
    {
      kind: "ClusterRoleBinding",
      metadata: { name: "fleetworkspace-own-binding-edge" },
      roleRef: { name: "fleetworkspace-own-edge" },
      subjects,
    },
  ]);
});

test.each([
  ["a dry run", "edge", { dryRun: true }, undefined, 0],
  ["Rancher's namespace, with the rights", "managed", { user: "admin" }, undefined, 3],
  ["Rancher's namespace, without", "managed", {}, 403, 0],
  ["a namespace that opted in", "opted", {}, undefined, 3],
  ["an opt-in that is not exactly true", "loose", { user: "admin" }, 400, 0],
  ["a name that no namespace can have", "a.b", {}, 500, 0],
  ["no name", undefined, {}, 400, 0],
])("%s", async (_, name, more, code, count) => {
  const verdict = await judge.mutate({ object: workspace(name), user: "ann", ...more });
  expect([verdict.code, verdict.writes.length]).toEqual([code, count]);
});

test("a generated name is the namespace's too", async () => {
  const { object, writes } = await judge.mutate({ object: workspace(undefined, { generateName: "edge-" }) });
  expect(object.metadata.name).toMatch(/^edge-\w{5}$/);
  expect(writes[0].object.metadata.name).toBe(object.metadata.name);
});

test("an existing namespace cannot be judged without the admin role", async () => {
  const downstream = await createJudge({ profiles: ["rancher-downstream"], state: [namespace("managed", MANAGED)] });
  const verdict = await downstream.mutate({ object: workspace("managed") });
  expect(verdict).toMatchObject({ code: 500, message: expect.stringContaining("fleetworkspace-admin"), writes: [] });
});

const unconfirmedRole = (ageSeconds, made = "binding") =>
  withMetadata(clusterRole("fleetworkspace-own-edge"), {
    creationTimestamp: new Date(Date.now() - ageSeconds * 1000).toISOString(),
    labels: { [UNCONFIRMED]: made },
  });

const BINDINGS = ["delete clusterrolebindings", "delete rolebindings"];
test.each([
  ["waits for a request that may still succeed", { ageSeconds: 60 }, []],
  ["confirms a workspace that exists", { ageSeconds: 1, exists: true }, ["patch clusterroles"]],
  ["removes the rights that a refused request gave, and never the namespace", {}, [...BINDINGS, "delete clusterroles"]],
  ["keeps a binding that was there", { made: "role" }, ["delete clusterrolebindings", "delete clusterroles"]],
])("the sweep %s", async (_, { ageSeconds = 300, made = "binding", exists = false }, expected) => {
  const state = [unconfirmedRole(ageSeconds, made), ...(exists ? [workspace("edge")] : [])];
  const writes = await (await createTester({ plugin, state })).reconcile();
  expect(writes.map(({ verb, resource }) => `${verb} ${resource}`)).toEqual(expected);
});

test("the sweep comes back when the grace ends, and then confirms a workspace that only a live read finds", async () => {
  const patch = vi.fn();
  const workspaces = { get: () => undefined, getOrFetch: async () => workspace("edge") };
  const sweep = (role) =>
    plugin.controller.reconcile(
      { cluster: { labelledRoles: { get: () => role }, workspaces }, write: { clusterRoles: { patch } } },
      role.metadata,
    );
  expect((await sweep(unconfirmedRole(20))).requeueAfterSeconds).toBeCloseTo(100, -1);
  expect(patch).not.toHaveBeenCalled();
  await sweep(unconfirmedRole(300));
  expect(patch).toHaveBeenCalledOnce();
});
