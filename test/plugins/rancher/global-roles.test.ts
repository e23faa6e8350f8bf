import { describe, expect, test } from "vitest";
import {
  DELETED,
  expectVerdict,
  holding,
  make,
  on,
  onManagement,
  rancherJudge,
  template,
  update,
  withMetadata,
} from "./rbac-support.ts";

const FLEET = "inheritedFleetWorkspacePermissions";
const role = (fields, name = "new") => make("GlobalRole", name, fields);
const binding = (globalRoleName, fields = { userName: "zoe" }, name = "new") =>
  make("GlobalRoleBinding", name, { globalRoleName, ...fields });
const pods = [on("pods", "get")];
const fleet = { resourceRules: [on("bundles", "get")], workspaceVerbs: ["get"] };

const judge = await rancherJudge([
  template("nodes", "cluster", [on("nodes", "get")]),
  template("locked", "cluster", [], { locked: true }),
  template("orphan", "cluster", [], { roleTemplateNames: ["gone"] }),
  template("apps", "project", []),
  role({ rules: pods, metadata: { uid: "uid-1" } }, "pods"),
  role({ inheritedClusterRoles: ["nodes"], [FLEET]: fleet }, "operators"),
  role({ inheritedClusterRoles: ["nodes", "gone"] }, "broken"),
  role({ inheritedClusterRoles: ["locked"] }, "retired"),
  role({ inheritedClusterRoles: ["orphan"] }, "orphaned"),
  binding("operators", { groupPrincipalName: "ops" }, "ops"),
  binding("broken", { userName: "bea" }, "bea"),
  ...holding("ann", pods),
  ...holding("ned", pods, "shop"),
  ...holding("eve", [onManagement("globalroles", "escalate", "new"), onManagement("globalroles", "bind", "pods")]),
]);

describe("global roles", () => {
  const builtIn = role({ builtin: true, rules: pods });
  const leaving = role({ rules: pods, metadata: DELETED });
  const inheriting = (...names) => role({ inheritedClusterRoles: names });
  const inShop = role({ namespacedRules: { shop: pods } });

  test.each([
    ["deleting a custom one", { oldObject: role({}) }],
    ["deleting a built-in one", { oldObject: builtIn }, 400, "built in"],
    ["creating a built-in one", { object: builtIn }, 400, "builtin"],
    ["becoming built in", update(role({}), { builtin: true }), 400, "builtin"],
    [
      "a built-in one's default, and zero values",
      update(builtIn, { newUserDefault: true, description: "", status: {} }),
    ],
    ["a built-in one's rules", update(builtIn, { rules: [] }), 400, "rules"],
    [
      "a built-in one gaining an empty list",
      update(builtIn, { inheritedClusterRoles: [] }),
      400,
      "inheritedClusterRoles",
    ],
    ["finalizing without rights", update(leaving, { builtin: false }, { user: "zoe" })],
    [
      "new rules while terminating",
      update(leaving, { rules: [on("secrets", "get")] }, { user: "ann" }),
      403,
      "secrets",
    ],
    ["a missing template", { object: inheriting("gone") }, 400, "inheritedClusterRoles", "gone"],
    ["a project template", { object: inheriting("apps") }, 400, "apps", "context"],
    ["a locked template", { object: inheriting("locked") }, 400, "locked"],
    ["a locked template that was there", update(inheriting("locked"), {})],
    ["a template that does not flatten", { object: inheriting("orphan") }, 500, "inheritedClusterRoles: ", "gone"],
    [
      "every malformed rule",
      {
        object: role({
          rules: [{}],
          namespacedRules: { shop: [{ verbs: ["get"], nonResourceURLs: ["/"] }] },
          [FLEET]: { resourceRules: [on("a")], workspaceVerbs: [] },
        }),
      },
      400,
      "rules[0].verbs",
      "rules[0].apiGroups",
      "namespacedRules.shop[0].nonResourceURLs",
      "resourceRules[0].verbs",
      "workspaceVerbs",
    ],
    ["URLs beside resources", { object: role({ rules: [{ ...pods[0], nonResourceURLs: ["/"] }] }) }, 400, "not both"],
    ["a wrong type", { object: role({ rules: [{ verbs: "get" }] }) }, 500, "rules[0].verbs must be a list"],
    ["rules that are held", { object: role({ rules: pods }), user: "ann" }],
    ["rules held in one namespace only", { object: role({ rules: pods }), user: "ned" }, 403, "get on pods"],
    ["namespaced rules held there", { object: inShop, user: "ned" }],
    [
      "namespaced rules held elsewhere",
      { object: role({ namespacedRules: { bank: pods } }), user: "ned" },
      403,
      "namespacedRules.bank",
    ],
    ["escalate on this name", { object: inShop, user: "eve" }],
    ["escalate on another name", { object: role({ rules: pods }, "other"), user: "eve" }, 403],
    [
      "what a group's global role gives",
      { object: role({ inheritedClusterRoles: ["nodes"], [FLEET]: fleet }), user: "zoe", groups: ["ops"] },
    ],
    ["a user named like that group", { object: inheriting("nodes"), user: "ops" }, 403, "nodes"],
    ["a held role that does not flatten", { object: inheriting("nodes"), user: "bea" }, 403],
    [
      "more Fleet verbs than held",
      { object: role({ [FLEET]: { workspaceVerbs: ["delete"] } }), user: "zoe", groups: ["ops"] },
      403,
      "workspaceVerbs",
    ],
    [
      "Fleet rules that are not held",
      { object: role({ [FLEET]: { resourceRules: pods } }), user: "ann" },
      403,
      "resourceRules",
    ],
  ])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
});

describe("global role bindings", () => {
  const toGroup = binding("pods", { groupPrincipalName: "ops" });
  const leaving = withMetadata(binding("gone"), DELETED);

  test.each([
    ["a role that is held", { object: binding("pods"), user: "ann" }],
    ["a role that is not", { object: binding("pods"), user: "zoe" }, 403, "pods"],
    ["bind on the role", { object: binding("pods"), user: "eve" }],
    ["bind on another role", { object: binding("operators"), user: "eve" }, 403],
    ["a missing role", { object: binding("gone") }, 400, "globalRoleName", "gone"],
    ["no role", { object: binding("") }, 400, "globalRoleName"],
    ["no subject", { object: binding("pods", {}) }, 400, "userName"],
    ["two subjects", { object: { ...toGroup, userName: "zoe" } }, 400, "groupPrincipalName"],
    ["a locked template", { object: binding("retired") }, 400, "locked"],
    ["a locked template, on an update", update(binding("retired"), {})],
    ["a template that does not flatten", { object: binding("orphaned") }, 400, "globalRoleName: ", "gone"],
    ["another role", update(binding("pods"), { globalRoleName: "operators" }), 400, "globalRoleName"],
    [
      "a user name filled in",
      update(binding("pods", { userPrincipalName: "a" }), { userName: "zoe" }),
      400,
      "userName",
    ],
    ["a principal filled in", update(binding("pods"), { userPrincipalName: "a" })],
    [
      "a principal changed",
      update(binding("pods", { userPrincipalName: "a" }), { userPrincipalName: "b" }),
      400,
      "userPrincipalName",
    ],
    ["a group gaining a user", update(toGroup, { userPrincipalName: "a" }), 400, "exactly one"],
    ["finalizing after the role has gone", update(leaving, {}, { user: "zoe" })],
    ["another role while terminating", update(leaving, { globalRoleName: "pods" }), 400, "immutable"],
  ])("%s", (_, ...rest) => expectVerdict(judge, ...rest));

  test("the role becomes an owner, once, on a dry run too", async () => {
    const owner = { apiVersion: "management.cattle.io/v3", kind: "GlobalRole", name: "pods", uid: "uid-1" };
    const owners = async (ownerReferences) =>
      (await judge.mutate({ object: withMetadata(binding("pods"), { ownerReferences }), dryRun: true })).object.metadata
        .ownerReferences;
    expect(await owners(undefined)).toEqual([owner]);
    expect(await owners([{ ...owner, uid: "older" }])).toEqual([{ ...owner, uid: "older" }, owner]);
    expect(await owners([{ ...owner, controller: true }])).toEqual([{ ...owner, controller: true }]);
    expect(await judge.mutate({ object: binding("gone") })).toMatchObject({ code: 400 });
  });
});
