import { expect, test } from "vitest";
import { policySpec } from "../../src/plan/code.ts";
import { resolveConfig } from "../../src/plan/config/load.ts";
import { planLocally } from "../../src/plan/local.ts";
import { unservedTargets } from "../../src/plan/slips.ts";
import { POD_RULE } from "../support/plugins.ts";

async function planOf(declared) {
  const source = { value: { rules: [], validate() {}, ...declared } };
  const policies = [policySpec({ name: "own", place: "sluice.yaml:3", source, config: undefined })];
  return (await planLocally({ policies, authorization: "api-server" })).plan;
}
const on = (groups, resources, more = {}) => ({
  rules: [{ ...POD_RULE, apiGroups: [groups].flat(), resources: [resources].flat(), ...more }],
});
const reading = (apiVersion, kind, resource) => ({ reads: { it: { apiVersion, kind, resource } } });
const condition = (name) => ({ name, expression: "true" });

test.each([
  [on("apps", "deployment"), 'mean "deployments"'],
  [on("apps", "Deployment"), 'mean "deployments"'],
  [on("*", "deployment"), 'mean "deployments"'],
  [on("networking.k8s.io", "ingress"), 'mean "ingresses"'],
  [on("networking.k8s.io", "networkpolicy"), 'mean "networkpolicies"'],
  [on("", ["pods", "deployments"]), 'mean "apps"'],
  [on("extensions", "ingresses"), 'mean "networking.k8s.io"'],
  [on("core", "pods"), 'mean ""'],
  [on(["apps", "bacth"], "*"), 'mean "batch"'],
  [on("rbac.authorisation.k8s.io", "roles"), 'mean "rbac.authorization.k8s.io"'],
  [on("apps/v1", "deployments"), "is an apiVersion"],
  [on("*.example.com", "widgets"), '"*" alone'],
  [on("apps", "deploy*"), "for a whole part"],
  [on("batch", "cronjobs", { apiVersions: ["v1beta1"] }), 'mean "v1"'],
  [on("", "pods/exce"), 'mean "pods/exec"'],
  [on("", "pods/exec"), "mean CONNECT"],
  [on("", "namespaces", { scope: "Namespaced" }), "mean Cluster"],
  [on("", "pods", { objectSelector: { matchLabels: { team: "shop floor" } } }), '"shop floor" must be'],
  [on("", "pods", { namespaceSelector: { matchLabels: { "a b": "c" } } }), '"a b" must be'],
  [on("", "pods", { matchConditions: [condition("not a name")] }), '"not a name" must be'],
  [on("", "pods", { matchConditions: [condition("a"), condition("a")] }), "a name of its own"],
  [reading("v1", "ConfigMap", "configmap"), 'mean "configmaps"'],
  [reading("v1", "Configmap", "configmaps"), 'mean "ConfigMap"'],
  [reading("apps/v2", "Deployment", "deployments"), 'mean "v1"'],
])("refuses %j, naming the plugin", async (declared, hint) => {
  const { message } = await planOf(declared).catch((error) => error);
  expect(message).toContain("sluice.yaml:3: plugin own: ");
  expect(message).toContain(hint);
});

test.each([
  on(["", "apps", "extensions"], ["pods", "deployments"], { apiVersions: ["v1", "v1beta1"] }),
  on("*", ["*/*", "widgets"]),
  on("serving.knative.dev", "services"),
  on("networking.x-k8s.io", "*"),
  on("scheduling.k8s.io", "workloads"),
  on("", "pods/*"),
])("takes %j", async (declared) => {
  expect((await planOf(declared)).policies).toHaveLength(1);
});

test("a custom kind is checked against what the cluster serves", async () => {
  const served = [{ group: "example.com", version: "v1", resource: "widgets" }];
  const causes = async (declared) =>
    (await unservedTargets((await planOf(declared)).policies, async () => served)).map(({ cause }) => cause).join();
  expect(await causes(on("example.com", "widgets"))).toBe("");
  expect(await causes(on("example.com", "widget"))).toContain('mean "widgets"');
  expect(await causes(on("exampel.com", "widgets"))).toContain('mean "example.com"');
  expect(await causes(reading("example.com/v2", "Widget", "widgets"))).toContain('mean "v1"');
});

test.each([
  [{ namespaces: ["sh*"] }, '"sh*" is a pattern'],
  [{ namespaces: ["Shop"] }, 'mean "shop"'],
  [{ users: ["ada*"] }, "is a pattern"],
  [{ users: ["system:serviceaccount:ci:*"] }, 'groups: ["system:serviceaccounts:ci"]'],
  [{ users: ["system:serviceaccounts:ci:bot"] }, 'mean "system:serviceaccount:ci:bot"'],
  [{ users: ["system:masters"] }, 'groups: ["system:masters"]'],
  [{ groups: ["system:serviceaccount:ci"] }, 'mean "system:serviceaccounts:ci"'],
  [{ groups: ["system:serviceaccount:ci:bot"] }, 'users: ["system:serviceaccount:ci:bot"]'],
  [{ objectSelector: { matchLabels: { app: "web*" } } }, '"web*" must be'],
])("refuses the exemption %j", async (conditions, hint) => {
  const config = { version: 1, exemptions: [{ reason: "moving", ...conditions }] };
  await expect(resolveConfig(config, { folder: ".", placeOf: () => "sluice.yaml" })).rejects.toThrow(hint);
});
