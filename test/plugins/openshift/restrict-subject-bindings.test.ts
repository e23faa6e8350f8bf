import { expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { bindingTo } from "../../support/rbac.ts";

const restriction = (namespace, name, spec) => ({
  apiVersion: "authorization.openshift.io/v1",
  kind: "RoleBindingRestriction",
  metadata: { name, namespace },
  spec,
});
const known = (kind, name, labels, users?) => ({
  apiVersion: "user.openshift.io/v1",
  kind,
  metadata: { name, labels },
  users,
});
const staff = [{ matchLabels: { staff: "yes" } }];
const invalid = { matchExpressions: [{ key: "a", operator: "NotIn" }] };

const judge = await createJudge({
  plugins: [{ name: "authorization.openshift.io/RestrictSubjectBindings" }],
  state: [
    restriction("shop", "users", { userrestriction: { users: ["ana"], groups: ["devs"], labels: staff } }),
    restriction("shop", "groups", { grouprestriction: { groups: ["ops"], labels: staff } }),
    restriction("shop", "accounts", {
      serviceaccountrestriction: { namespaces: ["ci"], serviceaccounts: [{ name: "app" }] },
    }),
    restriction("shop", "invalid", { userrestriction: { labels: [invalid] } }),
    restriction("before", "users", { userrestriction: { labels: [invalid, ...staff] } }),
    restriction("after", "users", { userrestriction: { labels: [...staff, invalid] } }),
    restriction("broken", "blank", {}),
    known("Group", "devs", {}, ["ben"]),
    known("Group", "auditors", { staff: "yes" }, null),
    known("User", "cleo", { staff: "yes" }),
    known("User", "dirk", { staff: "no" }),
  ],
});

const binding = (subjects, namespace = "shop") => bindingTo("team", "view", subjects, namespace);

test.each([
  ["User", "ana", undefined, true],
  ["User", "ben", undefined, true],
  ["User", "cleo", undefined, true],
  ["User", "dirk", undefined, false],
  ["User", "ops", undefined, false],
  ["User", "system:serviceaccount:ci:any", undefined, false],
  ["Group", "ops", undefined, true],
  ["Group", "auditors", undefined, true],
  ["Group", "devs", undefined, false],
  ["ServiceAccount", "any", "ci", true],
  ["ServiceAccount", "app", "shop", true],
  ["ServiceAccount", "app", undefined, true],
  ["ServiceAccount", "app", "lab", false],
  ["Robot", "ana", undefined, false],
])("%s %s of %s may be bound: %s", async (kind, name, namespace, allowed) => {
  expect((await judge.validate({ object: binding([{ kind, name, namespace }]) })).allowed).toBe(allowed);
});

test("only new subjects count, and each refused one is named", async () => {
  const { message } = await judge.validate({ object: binding(["old", "ana", "x", "y"]), oldObject: binding(["old"]) });
  expect(message).toBe('subjects: no RoleBindingRestriction of namespace shop allows User "x", User "y"');
});

test("no restriction allows anyone, and a blank one nobody new", async () => {
  expect((await judge.validate({ object: binding(["x"], "lab") })).allowed).toBe(true);
  const object = binding(["x"], "broken");
  expect((await judge.validate({ object })).message).toContain("RoleBindingRestriction blank");
  expect((await judge.validate({ object, oldObject: object })).allowed).toBe(true);
});

test("an invalid selector ends its list", async () => {
  const verdictIn = (namespace) => judge.validate({ object: binding([{ kind: "User", name: "cleo" }], namespace) });
  expect([(await verdictIn("before")).allowed, (await verdictIn("after")).allowed]).toEqual([false, true]);
});
