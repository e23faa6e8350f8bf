import { expect, test } from "vitest";
import { buildWebhooks } from "../../src/registration/webhooks.ts";
import { hook } from "../certs/support.ts";

const options = { target: { url: "https://sluice.example/" }, ownNamespace: "own", caBundle: undefined };

function build(resources, scope, more) {
  const rules = [{ ...hook(resources).rules[0], scope }];
  return buildWebhooks(hook(resources, { rules }), "/", { ...options, ...more })[0];
}

const skipped = ({ matchConditions = [] }) => matchConditions.map(({ name }) => name.split("/skip-")[1]);

test.each([
  [["pods"], "*", [], true],
  [["nodes"], "Cluster", [], false],
  [["nodes/*"], "Cluster", ["node-status"], false],
  [["namespaces"], "Cluster", [], true],
  [["*"], "*", ["leases", "access-reviews", "token-reviews"], true],
])("%j in scope %s gets only the exemptions that it needs", (resources, scope, conditions, hasSelector) => {
  const webhook = build(resources, scope);
  expect(skipped(webhook)).toEqual(conditions);
  expect(webhook.namespaceSelector.matchExpressions !== undefined).toBe(hasSelector);
});

test("a certificate Secret in another namespace is exempt", () => {
  const certificateSecret = { namespace: "other", name: "tls" };
  expect(skipped(build(["secrets"], "*", { certificateSecret }))).toEqual(["certificate-secret"]);
});

test("names that a wildcard covers are left out", () => {
  expect(build(["pods", "*", "pods/exec", "nodes/status", "*/status"]).rules[0].resources).toEqual([
    "*",
    "pods/exec",
    "*/status",
  ]);
});
