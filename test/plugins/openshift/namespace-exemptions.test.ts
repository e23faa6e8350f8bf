import { expect, test } from "vitest";
import { namespace } from "../../support/plugins.ts";
import { bindingTo, grantTo } from "../../support/rbac.ts";
import { reviewer, standard } from "./scc-support.ts";

const ALLOCATE = { apiGroups: ["security.internal.openshift.io"], resources: ["rangeallocations"], verbs: ["update"] };
const review = await reviewer(
  [...standard, bindingTo("pat", "system:openshift:scc:privileged", ["pat"]), ...grantTo("allocator", ALLOCATE)],
  "NamespaceExemptions",
);

const shop = (metadata = {}) => namespace("shop", metadata);
const runLevel = shop({ labels: { "openshift.io/run-level": "1" } });
const ranged = (range) => shop({ annotations: { "openshift.io/sa.scc.uid-range": range } });
const placed = shop({ annotations: { "openshift.io/node-selector": "zone=a" } });
const waiving = shop({ annotations: { "alpha.image.policy.openshift.io/ignore-rules": "approved" } });

const EVERYONE = ["dana", "allocator", "pat"];
test.each([
  ["create a namespace with a run level", runLevel, {}, ["pat"]],
  ["add one", runLevel, { oldObject: shop() }, ["pat"]],
  ["add one through a subresource", runLevel, { oldObject: shop(), subResource: "status" }, ["pat"]],
  ["keep one", runLevel, { oldObject: runLevel }, EVERYONE],
  ["remove one", shop(), { oldObject: runLevel }, EVERYONE],
  ["choose ids", ranged("0/100"), { oldObject: ranged("5000/100") }, ["allocator", "pat"]],
  ["remove a node selector", shop(), { oldObject: placed }, ["pat"]],
  ["waive an image rule", waiving, {}, ["pat"]],
  ["take a name that is skipped", namespace("openshift-infra"), {}, ["pat"]],
  ["set any other label", shop({ labels: { team: "red" } }), { oldObject: shop() }, EVERYONE],
])("who may %s", async (_, object, more, expected) => {
  const verdicts = await Promise.all(
    EVERYONE.map((username) => review("validate", object, { ...more, userInfo: { username } })),
  );
  expect(EVERYONE.filter((_, at) => verdicts[at].allowed)).toEqual(expected);
});
