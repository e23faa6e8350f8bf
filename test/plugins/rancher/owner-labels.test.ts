import { describe, test } from "vitest";
import { expectVerdict, rancherJudge, RBAC } from "./rbac-support.ts";

const judge = await rancherJudge();

describe.each([
  ["Role", "gr-owner", "grb-owner", "shop"],
  ["ClusterRole", "gr-owner", "grb-owner"],
  ["RoleBinding", "grb-owner", "gr-owner", "shop"],
  ["ClusterRoleBinding", "grb-owner", "gr-owner"],
])("%s", (kind, guarded, other, namespace) => {
  const labelled = (key, value) => ({
    apiVersion: `${RBAC}/v1`,
    kind,
    metadata: { name: "it", namespace, labels: { [`authz.management.cattle.io/${key}`]: value } },
  });
  const change = (key, from, to) => ({ oldObject: labelled(key, from), object: labelled(key, to) });

  test.each([
    ["adding the label", change(guarded, undefined, "a")],
    ["keeping it", change(guarded, "a", "a")],
    ["changing it", change(guarded, "a", "b"), 400, guarded],
    ["removing it, though empty", change(guarded, "", undefined), 400, guarded],
    ["changing the other label", change(other, "a", "b")],
  ])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
});
