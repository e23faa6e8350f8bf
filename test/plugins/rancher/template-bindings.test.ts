import { describe, test } from "vitest";
import {
  crtb,
  DELETED,
  expectVerdict,
  holding,
  make,
  on,
  project,
  prtb,
  rancherJudge,
  template,
  update,
  withMetadata,
} from "./rbac-support.ts";

const OWNER = "authz.management.cattle.io/grb-owner";
const [pods, nodes] = [[on("pods", "get")], [on("nodes", "get")]];
const globalBinding = (name, globalRoleName, metadata?) =>
  make("GlobalRoleBinding", name, { globalRoleName, userName: "zoe", metadata });

const judge = await rancherJudge([
  ...["prod", "eu-prod"].map((name) => make("Cluster", name)),
  project("shop", "prod", { status: { backingNamespace: "prod-shop" } }),
  project("shop", "eu-prod"),
  project("borrower", "prod", { status: { backingNamespace: "prod-shop" } }),
  project("stray", "prod", { spec: { clusterName: "eu-prod" } }),
  ...["cluster", "project"].flatMap((context) => [
    template(`${context}-pods`, context, pods),
    template(`${context}-both`, context, nodes, { roleTemplateNames: [`${context}-pods`] }),
    template(`${context}-locked`, context, [], { locked: true }),
    template(`${context}-orphan`, context, pods, { roleTemplateNames: ["gone"] }),
  ]),
  make("GlobalRole", "retired", { inheritedClusterRoles: ["cluster-locked", "project-locked"] }),
  make("GlobalRole", "plain"),
  globalBinding("live", "retired"),
  globalBinding("leaving", "retired", DELETED),
  globalBinding("unrelated", "plain"),
  crtb("ann", "eu-prod", "cluster-pods"),
  crtb("cal", "prod", "cluster-pods"),
  crtb("ops", "prod", "cluster-pods", { groupPrincipalName: "ops" }),
  crtb("oli", "prod", "cluster-orphan"),
  crtb("pat", "prod", "cluster-pods", { userPrincipalName: "pat" }),
  ...holding("cal", nodes, "prod"),
  prtb("pia", "prod:shop", "project-pods"),
  prtb("sam", "prod:shop", "project-pods"),
  ...holding("sam", nodes, "prod"),
  ...holding("bak", pods, "prod-shop"),
  ...holding("leg", pods, "shop"),
]);

describe("cluster bindings", () => {
  const grant = (name, more?) => crtb("zoe", "prod", name, more);
  const basic = grant("cluster-pods");
  const ownedBy = (owner, name = "cluster-locked", more?) =>
    withMetadata(grant(name, more), { labels: { [OWNER]: owner } });

  test.each([
    ["no subject", { object: grant("cluster-pods", {}) }, 400, "exactly one"],
    ["two subjects", { object: { ...basic, groupName: "ops" } }, 400, "exactly one"],
    ["no cluster", { object: { ...basic, clusterName: "" } }, 400, "clusterName"],
    ["another namespace", { object: { ...basic, clusterName: "eu-prod" } }, 400, "namespace"],
    ["a missing cluster", { object: crtb("zoe", "gone", "cluster-pods") }, 400, "clusterName", "gone"],
    ["a missing template", { object: grant("gone") }, 400, "roleTemplateName", "gone"],
    ["a project template", { object: grant("project-pods") }, 400, "context"],
    ["a template that does not flatten", { object: grant("cluster-orphan") }, 500, "roleTemplateName: ", "gone"],
    ["a wrong type", { object: { ...basic, userName: 7 } }, 500, "userName must be a string"],
    ["a locked template", { object: grant("cluster-locked") }, 400, "locked"],
    ["locked, for its global binding", { object: ownedBy("live") }],
    ["locked, for a missing one", { object: ownedBy("gone") }, 400, "gone"],
    ["locked, for a terminating one", { object: ownedBy("leaving") }, 400, "being deleted"],
    ["locked, for one that does not inherit it", { object: ownedBy("unrelated") }, 400, "does not grant"],
    [
      "locked, for someone else's",
      { object: ownedBy("live", "cluster-locked", { userName: "max" }) },
      400,
      "someone else",
    ],
    ["locked, and for projects", { object: ownedBy("live", "project-locked") }, 400, "context"],
    ["held through a group", { object: basic, user: "zoe", groups: ["ops"] }],
    ["more than is held", { object: grant("cluster-both"), user: "zoe", groups: ["ops"] }, 422, "nodes"],
    ["RBAC and bindings add up", { object: grant("cluster-both"), user: "cal" }],
    ["held in another cluster", { object: basic, user: "ann" }, 422],
    ["a name and cluster that join like another's", { object: basic, user: "ann-eu" }, 422],
    ["held through a template that does not flatten", { object: basic, user: "oli" }, 422],
    ["held through a user's principal", { object: basic, user: "pat" }, 422],
    ["system:masters holds only what is bound", { object: basic, user: "zoe", groups: ["system:masters"] }, 422],
    ["another template", update(basic, { roleTemplateName: "cluster-both" }), 400, "roleTemplateName"],
    ["another cluster", update(basic, { clusterName: "eu-prod" }), 400, "clusterName"],
    ["another user", update(basic, { userName: "max" }), 400, "userName"],
    ["a new owner label", { oldObject: basic, object: ownedBy("live", "cluster-pods") }, 400, OWNER],
    ["a principal filled in", update(basic, { userPrincipalName: "z" })],
    ["a user gaining a group's principal", update(basic, { groupPrincipalName: "ops" }), 400, "exactly one"],
    ["a stored binding with two subjects", update({ ...basic, groupPrincipalName: "ops" }, {})],
    ["a stored one with a user's and a group's name", update({ ...basic, groupName: "ops" }, {}), 400, "exactly one"],
    ["the same while it is deleted", update(withMetadata({ ...basic, groupName: "ops" }, DELETED), {})],
    ["an update whose template is gone", update(grant("gone"), {}, { user: "zoe" })],
    ["terminating, without the rights", update(withMetadata(basic, DELETED), {}, { user: "zoe" }), 422],
  ])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
});

describe("project bindings", () => {
  const grant = (name, id = "prod:shop", more?) => prtb("zoe", id, name, more);
  const basic = grant("project-pods");
  const robot = grant("project-pods", "prod:shop", { serviceAccount: "shop:robot" });

  test.each([
    ["a service account", { object: robot }],
    ["a service account and a user", { object: { ...robot, userName: "zoe" } }, 400, "exactly one"],
    ["no project", { object: { ...basic, projectName: "" } }, 400, "projectName"],
    ["no template", { object: grant("") }, 400, "roleTemplateName"],
    ["a missing template", { object: grant("gone") }, 500, "gone"],
    ["a locked template", { object: grant("project-locked") }, 400, "locked"],
    ["a cluster template", { object: grant("cluster-pods") }, 400, "context"],
    ...["shop", ":shop", "prod:shop:x"].map((id) => [
      `the name ${id}`,
      { object: grant("project-pods", id) },
      400,
      "<cluster>:<project>",
    ]),
    ["a missing cluster", { object: grant("project-pods", "gone:shop") }, 400, "cluster gone"],
    ["a missing project", { object: grant("project-pods", "prod:gone") }, 400, "project gone"],
    ["another cluster's project", { object: grant("project-pods", "prod:stray") }, 400, "stray"],
    ["held in the cluster", { object: grant("project-both"), user: "cal" }],
    ["held in the project", { object: basic, user: "pia" }],
    ["held in a namesake of another cluster", { object: grant("project-pods", "eu-prod:shop"), user: "pia" }, 422],
    ["cluster and project rights do not add up", { object: grant("project-both"), user: "sam" }, 422],
    ["held in the backing namespace", { object: basic, user: "bak" }],
    ["held in a namespace that it only claims", { object: grant("project-pods", "prod:borrower"), user: "bak" }, 422],
    ["held in a namespace that only has its name", { object: basic, user: "leg" }, 422],
    [
      "held there for a project with no backing namespace",
      { object: grant("project-pods", "eu-prod:shop"), user: "leg" },
    ],
    ["another project", update(basic, { projectName: "eu-prod:shop" }), 400, "projectName"],
    ["a stored one with a user's and a group's name", update({ ...basic, groupName: "ops" }, {}), 400, "exactly one"],
    ["a service account filled in", update(basic, { serviceAccount: "a:b" }), 400, "serviceAccount"],
    ["a service account gaining a user", update(robot, { userName: "zoe" }), 400, "exactly one"],
    ["a stored malformed name, with cluster-wide rights", update(grant("project-pods", "shop"), {})],
    ["a stored malformed name, without", update(grant("project-pods", "shop"), {}, { user: "leg" }), 422],
  ])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
});
