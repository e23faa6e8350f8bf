import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { namespace } from "../../support/plugins.ts";
import {
  DELETED,
  expectVerdict,
  make,
  project,
  rancherJudge,
  release,
  template,
  update,
  withMetadata,
} from "./rbac-support.ts";

const SYSTEM = "authz.management.cattle.io/system-project";
const CREATOR_ROLES = "authz.management.cattle.io/creator-role-bindings";

const judge = await rancherJudge([
  make("Cluster", "prod"),
  make("User", "ann", { principalIds: ["local://ann"] }),
  namespace("prod-taken"),
  ...["b", "a"].map((name) => template(name, "project", [], { projectCreatorDefault: true })),
  template("locked", "project", [], { projectCreatorDefault: true, locked: true }),
]);

const shop = project("shop", "prod");
const system = withMetadata(shop, { labels: { [SYSTEM]: "true" } });
const backed = { ...shop, status: { backingNamespace: "prod-shop" } };
const annotated = (annotations) =>
  withMetadata(shop, {
    annotations: Object.fromEntries(Object.entries(annotations).map(([key, it]) => [`field.cattle.io/${key}`, it])),
  });
const withSpec = (spec) => ({ object: project("shop", "prod", { spec }) });
const limits = (containerDefaultResourceLimit) => withSpec({ containerDefaultResourceLimit });
const quota = (limit, byDefault, usedLimit?) =>
  withSpec({ resourceQuota: { limit, usedLimit }, namespaceDefaultResourceQuota: { limit: byDefault } });
const overused = quota({ pods: "1" }, { pods: "1" }, { pods: "2" }).object;

test.each([
  ["deleting a project", { oldObject: shop }],
  ["deleting the system project", { oldObject: system }, 400, "system project"],
  ["unlabelling the system project", { oldObject: system, object: shop }, 400, SYSTEM],
  ["no cluster", withSpec({ clusterName: "" }), 400, "spec.clusterName"],
  ["another namespace", withSpec({ clusterName: "test" }), 400, "namespace"],
  ["a missing cluster", { object: project("shop", "gone") }, 400, "gone"],
  [
    "a creator and no-creator-rbac",
    { object: annotated({ creatorId: "ann", "no-creator-rbac": "" }) },
    400,
    "no-creator-rbac",
  ],
  ["the creator's principal", { object: annotated({ creatorId: "ann", "creator-principal-name": "local://ann" }) }],
  [
    "another's principal",
    { object: annotated({ creatorId: "ann", "creator-principal-name": "local://bob" }) },
    400,
    "local://bob",
  ],
  [
    "a missing creator's principal",
    { object: annotated({ creatorId: "gone", "creator-principal-name": "x" }) },
    400,
    "gone",
  ],
  ["a principal alone", { object: annotated({ "creator-principal-name": "x" }) }, 400, "creatorId"],
  ["removing the creator", { oldObject: annotated({ creatorId: "ann" }), object: shop }],
  [
    "adding an empty annotation",
    { oldObject: shop, object: annotated({ "no-creator-rbac": "" }) },
    400,
    "no-creator-rbac",
  ],
  ["moving it", update(shop, { spec: { clusterName: "test" } }), 400, "spec.clusterName"],
  ["a first backing namespace", { oldObject: shop, object: backed }],
  ["another backing namespace", update(backed, { status: { backingNamespace: "x" } }), 400, "backingNamespace"],
  [
    "equal, empty and negative container limits",
    limits({ requestsCpu: "1000m", limitsCpu: "1", requestsMemory: "-1", limitsMemory: "" }),
  ],
  ["a request above its limit", limits({ requestsMemory: "1Gi", limitsMemory: "1G" }), 400, "requestsMemory"],
  ["a padded quantity", limits({ limitsCpu: " 1" }), 400, "limitsCpu"],
  ["a number for a quantity", limits({ limitsCpu: 1 }), 500, "limitsCpu must be a string"],
  ["a quota alone", withSpec({ resourceQuota: {} }), 400, "spec.namespaceDefaultResourceQuota:"],
  ["a default alone", withSpec({ namespaceDefaultResourceQuota: {} }), 400, "spec.resourceQuota:"],
  ["fewer defaults", quota({ pods: "1" }, { pods: "" }), 400, "spec.resourceQuota:"],
  ["other defaults", quota({ pods: "1" }, { secrets: "1" }), 400, "spec.namespaceDefaultResourceQuota:", "pods"],
  ["a quota that is just full", quota({ pods: "2" }, { pods: "2" }, { pods: "2", secrets: "9" })],
  ["a default one above 2^53", quota({ pods: "9007199254740992" }, { pods: "9007199254740993" }), 400, "pods"],
  ["negative use", quota({}, {}, { secrets: "-1" }), 400, "secrets"],
  ["an unreadable quota", quota({ pods: "many" }, { pods: "1" }), 500, "limit.pods"],
  ["use above the quota", update(overused, {}), 400, "usedLimit", "pods"],
  ["the same while it is deleted", update(withMetadata(overused, DELETED), {}), 400, "usedLimit"],
  ["removing its finalizer all the same", release(overused)],
])("%s", (_, ...rest) => expectVerdict(judge, ...rest));

const mutated = async (object, more = {}) => (await judge.mutate({ object, ...more })).object;

test("a new project gets its creator's roles in order and a backing namespace, and keeps unknown fields", async () => {
  expect(await mutated({ ...shop, future: 1, status: { backingNamespace: "kube-system" } })).toEqual({
    ...withMetadata(backed, { annotations: { [CREATOR_ROLES]: '{"required":["a","b"]}' } }),
    future: 1,
  });
  const { object } = await (await rancherJudge()).mutate({ object: shop });
  expect(object.metadata.annotations[CREATOR_ROLES]).toBe("{}");
});

test.each([
  ["a".repeat(58), 63, 0],
  ["a".repeat(59), 57, 5],
  [`${"a".repeat(51)}-${"b".repeat(9)}`, 56, 6],
])("the backing namespace of %s keeps %i characters", async (name, kept, digits) => {
  const whole = `prod-${name}`;
  const hash = digits ? `-${createHash("sha256").update(whole).digest("hex").slice(0, digits)}` : "";
  expect((await mutated(project(name, "prod"))).status.backingNamespace).toBe(whole.slice(0, kept) + hash);
});

test("a generated name is settled at once, as the backing namespace needs it", async () => {
  const { metadata, status } = await mutated(withMetadata(shop, { name: undefined, generateName: "p-" }));
  expect(metadata.name).toMatch(/^p-[a-z0-9]{5}$/);
  expect(status.backingNamespace).toBe(`prod-${metadata.name}`);
});

test("a backing namespace that exists refuses the project, but a dry run is left alone", async () => {
  const object = project("taken", "prod");
  expect(await judge.mutate({ object })).toMatchObject({ code: 500, message: expect.stringContaining("prod-taken") });
  expect(await judge.mutate({ object, dryRun: true })).toMatchObject({ allowed: true, object });
});

test("an update gives an older project the namespace of its name", async () => {
  expect((await mutated(shop, { oldObject: shop })).status.backingNamespace).toBe("shop");
  expect(await mutated(backed, { oldObject: backed })).toEqual(backed);
});
