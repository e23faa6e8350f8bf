import { expect, test } from "vitest";
import { admin, dana, grant, podOf, reviewer, shop, standard } from "./scc-support.ts";

const named = (name, pod) => ({ ...pod, metadata: { name, namespace: "shop" } });
const root = { securityContext: { runAsUser: 0 } };
const pods = [
  named("plain", podOf()),
  named("root", podOf({}, root)),
  named("db", podOf({ serviceAccountName: "db" }, root)),
  named("windows", podOf({ os: { name: "windows" } }, root)),
  named("windows-host", podOf({ os: { name: "windows" }, hostNetwork: true })),
];
const connect = { operation: "CONNECT", namespace: "shop", resource: { group: "", version: "v1", resource: "pods" } };
const review = await reviewer([...standard, shop, grant("anyuid", "db"), ...pods], "SCCExecRestrictions");

test.each([
  ["exec", "plain", dana, { allowed: true }],
  ["exec", "root", dana, { allowed: false, code: 403, message: expect.stringContaining("runAsUser") }],
  ["attach", "root", dana, { allowed: false, code: 403 }],
  ["portforward", "root", dana, { allowed: true }],
  ["exec", "root", admin, { allowed: true }],
  ["exec", "db", dana, { allowed: true }],
  ["exec", "windows", dana, { allowed: true }],
  ["exec", "windows-host", dana, { allowed: false, code: 403 }],
  ["exec", "gone", admin, { allowed: false, code: 404, message: expect.stringContaining("gone") }],
])("%s into %s by %j", async (subResource, name, userInfo, expected) => {
  const options = { apiVersion: "v1", kind: "PodExecOptions" };
  expect(await review("validate", options, { ...connect, subResource, name, userInfo })).toMatchObject(expected);
});
