import { expect, test } from "vitest";
import { gatherPolicies } from "../../../src/plan/documents/gather.ts";
import { map, settings, vap } from "../../support/admission-policies.ts";
import { judgeWith } from "./support.ts";

const withExpression = (written) => `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: one }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE] }]
  validations:
    - expression: ${written}
---
${JSON.stringify(vap("one", "true")[1])}
`;

test.each([
  ["true && nope", "8:27"],
  [`"'a' == \\"a\\" && nope"`, "8:36"],
  [">-\n        true &&\n          nope", "10:11"],
])("the fault in %j is at %s", async (written, place) => {
  await expect(judgeWith(withExpression(written))).rejects.toThrow(
    `policies.yaml:${place}: ValidatingAdmissionPolicy one: spec.validations[0].expression: undeclared reference`,
  );
});

test.each([
  [vap("a", "1 + 1"), "must be of type bool"],
  [vap("a", "request.userinfo.username == ''"), "has no field userinfo"],
  [vap("a", "params.x == 1"), "no variable params"],
  [vap("a", "true", { validation: [] }), "spec.validation: unknown key"],
  [vap("a", "true", {}, { validationActions: ["Deny", "Warn"] }), "cannot be combined"],
  [vap("a", { expression: "true", messageExpression: "authorizer.path('/').check('get').reason()" }), "authorizer"],
  [vap("a", `${"(".repeat(5000)}true${")".repeat(5000)}`), "nest"],
  [map("a", "{'a': 1}"), "must be of type Object"],
  [[...vap("a", "true"), ...vap("a", "false")], "with different content"],
])("bad documents are refused: %#", async (documents, cause) => {
  await expect(judgeWith(documents)).rejects.toThrow(cause);
});

test("a document with no effect is named", () => {
  const objects = [vap("unbound", "true")[0], vap("lost", "true")[1], settings()];
  const { policies, notices } = gatherPolicies(objects.map((object) => ({ object, place: "here" })));
  expect(policies).toEqual([]);
  expect(notices).toEqual([
    expect.stringContaining("ConfigMap (v1) is left out"),
    expect.stringContaining('there is no ValidatingAdmissionPolicy "lost"'),
    expect.stringContaining("unbound does nothing: it has no binding"),
  ]);
});

test("a mode for a policy that is not there is refused", async () => {
  await expect(judgeWith(vap("a", "true"), { plugins: [{ name: "vap/b", mode: "warn" }] })).rejects.toThrow("vap/b");
});
