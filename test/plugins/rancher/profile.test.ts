import { expect, test } from "vitest";
import { rancherRule } from "../../../src/plugins/rancher/rules.ts";
import { createJudge } from "../../support/judge.ts";
import { namespace } from "../../support/plugins.ts";
import { make, rancherJudge } from "./rbac-support.ts";

const SUDO = { user: "system:serviceaccount:cattle-system:rancher-webhook-sudo", groups: ["system:masters"] };
const judge = await rancherJudge();
const downstream = await createJudge({ profiles: ["rancher-downstream"] });
const builtIn = make("GlobalRole", "it", { builtin: true });

test("only the sudo account, and only in system:masters, skips both phases", async () => {
  const dangling = make("GlobalRoleBinding", "it", { globalRoleName: "gone" });
  const verdicts = async (caller) => [
    (await judge.validate({ object: builtIn, ...caller })).allowed,
    (await judge.mutate({ object: dangling, ...caller })).allowed,
    (await downstream.validate({ oldObject: namespace("local"), ...caller })).allowed,
  ];
  expect(await verdicts(SUDO)).toEqual([true, true, true]);
  expect(await verdicts({ ...SUDO, groups: [] })).toEqual([false, false, false]);
  expect(await verdicts({ ...SUDO, user: "admin" })).toEqual([false, false, false]);
});

test("a downstream cluster has no RBAC rules", async () => {
  expect(await downstream.validate({ object: builtIn })).toMatchObject({ allowed: true });
});

test.each([
  ["", "namespaces", "validate", "/v1/webhook/validation/namespaces"],
  ["management.cattle.io", "projects", "mutate", "/v1/webhook/mutation/projects.management.cattle.io"],
  ["rke-machine-config.cattle.io", "*", "mutate", "/v1/webhook/mutation/rke-machine-config.cattle.io"],
])("the path for %s %s is rancher-webhook's", (group, resource, phase, path) => {
  expect(rancherRule({ group, version: "v1", resource }, phase, ["CREATE"]).path).toBe(path);
});
