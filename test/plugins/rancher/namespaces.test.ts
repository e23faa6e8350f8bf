import { test } from "vitest";
import { namespace } from "../../support/plugins.ts";
import {
  DELETED,
  expectVerdict,
  holding,
  onManagement,
  rancherJudge,
  release,
  update,
  withMetadata,
} from "./rbac-support.ts";

const judge = await rancherJudge([
  ...holding("joe", [onManagement("projects", "manage-namespaces", "shop")]),
  ...holding("sue", [onManagement("projects", "updatepsa", "shop")], "prod"),
]);

const plain = namespace("web");
const inProject = (id) => namespace("web", { annotations: { "field.cattle.io/projectId": id } });
const labelled = (object, key, value) =>
  withMetadata(object, { labels: { [`pod-security.kubernetes.io/${key}`]: value } });
const limits = (text) => ({
  object: namespace("web", { annotations: { "field.cattle.io/containerDefaultResourceLimit": text } }),
});
const member = inProject("prod:shop");
const enforcing = labelled(member, "enforce", "baseline");

test.each([
  ...["local", "fleet-local"].map((name) => [
    `deleting ${name}`,
    { oldObject: namespace(name), name: undefined },
    400,
    name,
  ]),
  ["deleting another", { oldObject: plain }],
  ["creating kube-system is judged too", { object: labelled(namespace("kube-system"), "warn", ""), user: "zoe" }, 403],
  [
    "a pod security label, even empty",
    { object: labelled(plain, "audit-version", ""), user: "zoe" },
    403,
    "updatepsa",
    "audit-version",
  ],
  ["adding an empty one later", { oldObject: plain, object: labelled(plain, "audit", ""), user: "zoe" }],
  ["another label of that prefix", { object: labelled(plain, "other", "x"), user: "zoe" }],
  ["keeping one", update(enforcing, {}, { user: "zoe" })],
  ["removing one", { oldObject: enforcing, object: member, user: "joe" }, 403, "shop"],
  ["removing one with updatepsa", { oldObject: enforcing, object: member, user: "sue" }],
  [
    "updatepsa in another cluster",
    { oldObject: labelled(inProject("test:shop"), "warn", "x"), object: inProject("test:shop"), user: "sue" },
    403,
  ],
  ["joining with manage-namespaces", { object: member, user: "joe" }],
  ["moving to a project without it", { oldObject: member, object: inProject("prod:bank"), user: "joe" }, 403, "bank"],
  ["leaving", { oldObject: member, object: plain, user: "zoe" }],
  ["a project id without a colon", { object: inProject("shop") }, 500, "projectId"],
  ["a project id with two", { object: inProject("prod:shop:x"), user: "joe" }, 400, "projectId"],
  ["keeping a malformed id", update(inProject("shop"), {})],
  ...[
    "null",
    " {} ",
    '{"other":{"limitsCpu":[1,"},"]},"limitsCpu":null}',
    '{"requestsCpu":"2","limitsCpu":"1","LIMITSCPU":"1","limitsCpu":"3"}',
  ].map((text) => [`the limits ${text}`, limits(text)]),
  ...["", "[]", "{"].map((text) => [`the limits "${text}"`, limits(text), 400, "JSON object"]),
  [
    "a request above its limit, in any case",
    limits('{"RequestsCPU":"2","limitsCpu":"1","limitsCpu":null}'),
    400,
    "requestsCpu",
    "limitsCpu",
  ],
  [
    "a number, though repeated as a string",
    limits('{"limitsCpu":1,"limitsCpu":"1"}'),
    400,
    "limitsCpu must be a string",
  ],
  ["no quantity", limits('{"limitsMemory":"lots"}'), 400, "limitsMemory"],
  ["keeping bad limits", update(limits("[]").object, {}), 400],
  ["keeping them while it is deleted", update(withMetadata(limits("[]").object, DELETED), {}), 400],
  ["keeping them while a finalizer goes", release(limits("[]").object)],
])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
