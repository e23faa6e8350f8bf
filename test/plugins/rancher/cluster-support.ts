import { expect } from "vitest";
import { createJudge } from "../../support/judge.ts";

export const CREATOR = "field.cattle.io/creatorId";
export const NO_CREATOR = "field.cattle.io/no-creator-rbac";
export const TEMPLATE_NAME = "defaultPodSecurityAdmissionConfigurationTemplateName";
export const SCHEDULING = "cluster-agent-scheduling-customization";
export const RBAC = "rbac.authorization.k8s.io/v1";

export const objectOf =
  (apiVersion, kind, namespace?) =>
  (name, { metadata = {}, ...fields } = {}) => ({
    apiVersion,
    kind,
    metadata: { name, namespace, ...metadata },
    ...fields,
  });

export const managed = (kind, namespace?) => objectOf("management.cattle.io/v3", kind, namespace);
export const setting = (name, value, more = {}) => managed("Setting")(name, { value, ...more });
export const template = (name, configuration) =>
  managed("PodSecurityAdmissionConfigurationTemplate")(name, { configuration });
export const provisioned = objectOf("provisioning.cattle.io/v1", "Cluster", "fleet");
export const secret = objectOf("v1", "Secret", "fleet");

export const grant = (user, rule) => [
  objectOf(RBAC, "ClusterRole")(user, { rules: [rule] }),
  objectOf(RBAC, "ClusterRoleBinding")(user, {
    roleRef: { kind: "ClusterRole", name: user },
    subjects: [{ kind: "User", name: user }],
  }),
];

export const judgeOf = (resource, state = []) => createJudge({ plugins: [{ name: `rancher/${resource}` }], state });

/** Expects a refusal whose message holds `mention`, or with no mention, an admission. */
export async function expectVerdict(pending, mention?, code = 400) {
  const { allowed, message, code: actual } = await pending;
  expect({ allowed, code: actual, message }).toEqual(
    mention ? { allowed: false, code, message: expect.stringContaining(mention) } : { allowed: true },
  );
}
