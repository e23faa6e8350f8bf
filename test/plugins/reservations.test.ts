import { expect, test } from "vitest";
import plugin from "../../src/plugins/rancher/users/plugin.ts";
import { createTester } from "../../src/simulator/testing/index.ts";
import { make, rancherJudge } from "./rancher/rbac-support.ts";

const user = (name) => make("User", name, { metadata: { uid: `${name}-uid` }, username: "kim" });

const { writes } = await (await rancherJudge()).validate({ object: user("first") });
const [{ object: taken }] = writes;
const lease = (ageSeconds) => ({
  ...taken,
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  spec: { ...taken.spec, renewTime: new Date(Date.now() - ageSeconds * 1000).toISOString() },
});

test.each([
  ["keeps another name out", 0, "second", false],
  ["lets its own request be repeated", 0, "first", true],
  ["lapses", 41, "second", true],
])("a reservation %s", async (_, ageSeconds, name, allowed) => {
  const judge = await rancherJudge([lease(ageSeconds)]);
  expect((await judge.validate({ object: user(name) })).allowed).toBe(allowed);
});

test.each([
  ["stays while its request may succeed", 0, [], false],
  ["ends once its object is stored", 0, [user("first")], true],
  ["of a refused request is removed", 41, [], true],
])("a reservation %s", async (_, ageSeconds, stored, isRemoved) => {
  const tester = await createTester({ plugin, state: [lease(ageSeconds), ...stored] });
  expect((await tester.reconcile()).some(({ verb }) => verb === "delete")).toBe(isRemoved);
});

test("a reservation lies in Sluice's namespace, and no write leaves the declared ones", async () => {
  const inPlatform = plugin(undefined, { namespace: "platform" });
  const { writes: made } = await (await createTester({ plugin: inPlatform })).review(user("first"));
  expect(made.map(({ object }) => object.metadata.namespace)).toEqual(["platform"]);

  const validate = (_, { write }) => write.leases.delete("kube-scheduler", "kube-system");
  const strays = await createTester({ plugin: { ...inPlatform, validate } });
  expect((await strays.review(user("first"))).message).toContain('does not cover the namespace "kube-system"');
});
