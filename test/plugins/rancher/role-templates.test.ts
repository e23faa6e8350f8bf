import { test } from "vitest";
import {
  clusterRole,
  DELETED,
  expectVerdict,
  holding,
  make,
  on,
  onManagement,
  rancherJudge,
  template,
  update,
} from "./rbac-support.ts";

const pods = [on("pods", "get")];
const secrets = [on("secrets", "get")];
const heir = (...roleTemplateNames) => template("new", "", [], { roleTemplateNames });
const external = (name, more = {}) => template(name, "", [], { external: true, ...more });
const builtIn = template("new", "project", pods, { builtin: true });
const leaving = external("backed", { externalRules: [], metadata: DELETED });
const CHAIN = 20_000;

const judge = await rancherJudge([
  template("secrets", "", secrets),
  template("child", "", [], { roleTemplateNames: ["secrets"] }),
  template("loop-a", "", pods, { roleTemplateNames: ["loop-b"] }),
  template("loop-b", "", [], { roleTemplateNames: ["loop-a"] }),
  ...Array.from({ length: CHAIN }, (_, at) =>
    template(`link-${at}`, "", [], { roleTemplateNames: [at ? `link-${at - 1}` : "child"] }),
  ),
  make("GlobalRole", "global", { inheritedClusterRoles: ["nodes"] }),
  clusterRole("backed", secrets),
  external("emptied", { externalRules: [] }),
  ...holding("ann", pods),
  ...holding("eve", [onManagement("roletemplates", "escalate")]),
]);

test.each([
  ["deleting an unused one, even built in", { oldObject: builtIn }],
  ["deleting a template's parent", { oldObject: template("secrets") }, 400, "child"],
  ["deleting a global role's", { oldObject: template("nodes") }, 400, "global roles", "global"],
  ["an unknown context", { object: template("new", "global") }, 400, "context"],
  [
    "a creator default outside projects",
    { object: template("new", "cluster", [], { projectCreatorDefault: true }) },
    400,
    "context",
  ],
  [
    "administrative outside clusters",
    { object: template("new", "project", [], { administrative: true }) },
    400,
    "administrative",
  ],
  ["creating a built-in one", { object: builtIn }, 400, "builtin"],
  ["a built-in one's switches", update(builtIn, { locked: true, projectCreatorDefault: true, roleTemplateNames: [] })],
  ["a built-in one's empty externalRules", update(external("backed", { builtin: true }), { externalRules: [] })],
  [
    "uncovering a built-in one's ClusterRole",
    update(external("backed", { builtin: true, externalRules: [] }), { externalRules: undefined }, { user: "ann" }),
    403,
    "secrets",
  ],
  ["a built-in one's rules", update(builtIn, { rules: secrets }), 400, "rules"],
  ["a built-in one's API group", update(builtIn, { rules: [{ ...pods[0], apiGroups: [] }] }), 400, "built-in"],
  ["inheriting itself", { object: heir("new") }, 400, "cycle"],
  ["closing a cycle", update(template("secrets"), { roleTemplateNames: ["child"] }), 400, "child inherits secrets"],
  ["a cycle among the parents", { object: heir("loop-a"), user: "ann" }],
  ["a missing parent", { object: heir("gone") }, 500, "gone"],
  ["a grandparent's rules", { object: heir("child"), user: "ann" }, 403, "secrets"],
  ["rules at the end of a long chain", { object: heir(`link-${CHAIN - 1}`), user: "ann" }, 403, "secrets"],
  ["a malformed rule", { object: template("new", "", [...pods, on("pods")]) }, 400, "rules[1].verbs"],
  ["externalRules without external", { object: template("new", "", [], { externalRules: [] }) }, 400, "external"],
  ["a malformed external rule", { object: external("new", { externalRules: [{}] }) }, 400, "externalRules[0].verbs"],
  ["externalRules, though held", { object: external("new", { externalRules: pods }), user: "ann" }, 403, "escalate"],
  ["externalRules with escalate", { object: external("new", { externalRules: secrets }), user: "eve" }],
  ["an external one's ClusterRole", { object: external("backed"), user: "ann" }, 403, "secrets"],
  ["an external one without it", { object: external("new") }, 500, "external: ", "ClusterRole"],
  ["a parent's empty externalRules need no ClusterRole", { object: heir("emptied"), user: "ann" }],
  ["system:masters may escalate", { object: heir("child"), user: "zoe", groups: ["system:masters"] }],
  ["finalizing without rights", update(leaving, { rules: null }, { user: "zoe" })],
  [
    "uncovering the ClusterRole while terminating",
    update(leaving, { externalRules: undefined }, { user: "ann" }),
    403,
    "secrets",
  ],
])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
