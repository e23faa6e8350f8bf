import { describe, expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { namespace } from "../../support/plugins.ts";
import plugin from "../../../src/plugins/rancher/fleetworkspaces/plugin.ts";
import { createTester } from "../../../src/simulator/testing/index.ts";
import { bound, clusterRole, holding, make, on, rancherJudge, withMetadata } from "./rbac-support.ts";

const CREATOR = "sluice.internal/workspace-creator";
const ADOPTS = "sluice.internal/workspace-adopts";
const MANAGED = { labels: { "app.kubernetes.io/managed-by": "rancher" } };
const ADMIN_RULES = [on("secrets", "*")];
const optIn = (value) => ({
  annotations: { "field.cattle.io/allow-fleetworkspace-creation-for-existing-namespace": value },
});
const workspace = (name, metadata?) => make("FleetWorkspace", name, { metadata });

const judge = await rancherJudge([
  clusterRole("fleetworkspace-admin", ADMIN_RULES),
  namespace("managed", MANAGED),
  namespace("opted", { ...optIn("true"), uid: "opted-uid" }),
  namespace("loose", optIn("True")),
  ...holding("ann", ADMIN_RULES, "opted"),
]);

test.each([
  ["a new name", "edge", {}, undefined],
  ["Rancher's namespace, with the rights", "managed", { user: "admin" }, undefined],
  ["Rancher's namespace, without", "managed", {}, 403],
  ["a namespace that opted in", "opted", {}, undefined],
  ["an opt-in that is not exactly true", "loose", { user: "admin" }, 400],
  ["a name that no namespace can have", "a.b", {}, 500],
  ["no name", undefined, {}, 400],
])("%s gets one verdict, on a dry run too, and no write", async (_, name, more, code) => {
  const input = { object: workspace(name), user: "ann", ...more };
  expect(await judge.mutate(input)).toMatchObject({ code, writes: [] });
  expect(await judge.validate({ ...input, dryRun: true })).toMatchObject({ code, writes: [] });
});

test("the creator and the namespace to adopt are recorded, and cannot be claimed or changed", async () => {
  const claimed = { annotations: { [CREATOR]: "eve", [ADOPTS]: "some-uid" } };
  const after = async (name, oldObject?) =>
    (await judge.mutate({ object: workspace(name, claimed), oldObject, user: "ann" })).object.metadata.annotations;
  expect(await after("edge")).toEqual({ [CREATOR]: "ann" });
  expect(await after("opted")).toEqual({ [CREATOR]: "ann", [ADOPTS]: "opted-uid" });
  expect(await after("edge", workspace("edge"))).toEqual({});
  expect(await after("edge", workspace("edge", { annotations: { [CREATOR]: "bob" } }))).toEqual({ [CREATOR]: "bob" });
});

test("a name is generated, to be the namespace's too", async () => {
  const { object } = await judge.mutate({ object: workspace(undefined, { generateName: "edge-" }) });
  expect(object.metadata.name).toMatch(/^edge-\w{5}$/);
});

test("an existing namespace cannot be judged without the admin role", async () => {
  const downstream = await createJudge({ profiles: ["rancher-downstream"], state: [namespace("managed", MANAGED)] });
  const verdict = await downstream.mutate({ object: workspace("managed") });
  expect(verdict).toMatchObject({ code: 500, message: expect.stringContaining("fleetworkspace-admin") });
});

describe("the controller", () => {
  const [before, now, after] = ["01", "02", "03"].map((day) => ({ creationTimestamp: `2026-01-${day}T00:00:00Z` }));
  const stored = (annotations = {}) => workspace("edge", { ...now, annotations: { [CREATOR]: "ann", ...annotations } });
  const reconcile = async (...state) => (await createTester({ plugin, state })).reconcile();
  const subjects = [{ kind: "User", name: "ann" }];

  test("gives a stored workspace a namespace, and its creator the rights to both, once", async () => {
    const objects = (await reconcile(stored())).map(({ object }) => object);
    expect(objects).toMatchObject([
      { metadata: { name: "edge", ...MANAGED } },
      {
        metadata: { name: "fleetworkspace-admin-binding-edge", namespace: "edge" },
        roleRef: { name: "fleetworkspace-admin" },
        subjects,
      },
      {
        metadata: { name: "fleetworkspace-own-edge", ownerReferences: [{ kind: "Namespace", name: "edge" }] },
        rules: [{ resources: ["fleetworkspaces"], resourceNames: ["edge"], verbs: ["*"] }],
      },
      { metadata: { name: "fleetworkspace-own-binding-edge" }, roleRef: { name: "fleetworkspace-own-edge" }, subjects },
      { kind: "FleetWorkspace" },
    ]);
    expect(await reconcile(objects.at(-1))).toEqual([]);
  });

  test.each([
    ["Rancher made since", { ...MANAGED, ...after }, {}, true],
    ["the review adopted", { ...optIn("true"), ...before, uid: "1" }, { [ADOPTS]: "1" }, true],
    ["replaced the adopted one", { ...optIn("true"), ...after, uid: "2" }, { [ADOPTS]: "1" }, false],
    ["is older, and was not adopted", { ...MANAGED, ...before }, {}, false],
    ["someone else made since", after, {}, false],
  ])("in a namespace that %s", async (_, metadata, annotations, isGranted) => {
    const writes = await reconcile(stored(annotations), namespace("edge", metadata));
    expect(writes.some(({ resource }) => resource.endsWith("rolebindings"))).toBe(isGranted);
  });

  test("replaces the binding that an earlier workspace of the name left", async () => {
    const left = withMetadata(bound("eve", "fleetworkspace-own-edge"), { name: "fleetworkspace-own-binding-edge" });
    const writes = (await reconcile(stored(), left)).filter(({ resource }) => resource === "clusterrolebindings");
    expect(writes).toMatchObject([{ verb: "delete" }, { verb: "create", object: { subjects } }]);
  });
});
