import { expect } from "vitest";
import { createJudge } from "../../support/judge.ts";

export const MANAGEMENT = "management.cattle.io";
export const RBAC = "rbac.authorization.k8s.io";
export const DELETED = { deletionTimestamp: "2026-01-01T00:00:00Z" };

export const make = (kind, name, { metadata, ...fields } = {}) => ({
  apiVersion: `${MANAGEMENT}/v3`,
  kind,
  metadata: { name, ...metadata },
  ...fields,
});

export const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });

export const on = (resource, ...verbs) => ({ apiGroups: [""], resources: [resource], verbs });
export const onManagement = (resource, verb, ...resourceNames) => ({
  ...on(resource, verb),
  apiGroups: [MANAGEMENT],
  resourceNames,
});
export const EVERYTHING = [
  { apiGroups: ["*"], resources: ["*"], verbs: ["*"] },
  { nonResourceURLs: ["*"], verbs: ["*"] },
];

export const clusterRole = (name, rules) => ({
  apiVersion: `${RBAC}/v1`,
  kind: "ClusterRole",
  metadata: { name },
  rules,
});

export const bound = (subject, role, namespace?, kind = "User") => ({
  apiVersion: `${RBAC}/v1`,
  kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
  metadata: { name: `${subject}-${role}`, namespace },
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
  subjects: [{ apiGroup: RBAC, kind, name: subject }],
});

/** A ClusterRole of the user's own, and a binding to it. */
export const holding = (user, rules, namespace?) => [clusterRole(user, rules), bound(user, user, namespace)];

export const template = (name, context, rules, more = {}) => make("RoleTemplate", name, { context, rules, ...more });

export const project = (name, clusterName, { spec, ...more } = {}) =>
  withMetadata(make("Project", name, { spec: { clusterName, ...spec }, ...more }), { namespace: clusterName });

export const crtb = (name, clusterName, roleTemplateName, more = { userName: name }) =>
  withMetadata(make("ClusterRoleTemplateBinding", name, { clusterName, roleTemplateName, ...more }), {
    namespace: clusterName,
  });

export const prtb = (name, projectName, roleTemplateName, more = { userName: name }) =>
  withMetadata(make("ProjectRoleTemplateBinding", name, { projectName, roleTemplateName, ...more }), {
    namespace: projectName.replaceAll(":", "-"),
  });

/** The `rancher` profile over `state`, where `admin` holds everything. */
export const rancherJudge = (state = []) =>
  createJudge({ profiles: ["rancher"], state: [...holding("admin", EVERYTHING), ...state] });

export const update = (oldObject, changes, more = {}) => ({ oldObject, object: { ...oldObject, ...changes }, ...more });

/** The update that takes the last finalizer off `object` as it is deleted. */
export const release = (object) => ({
  oldObject: withMetadata(object, { ...DELETED, finalizers: ["example.com/hold"] }),
  object: withMetadata(object, DELETED),
});

/** Validates as `admin` unless `input` names a user. With no `code` it must pass; else the message must hold each of `mentions`. */
export async function expectVerdict(judge, input, code?, ...mentions) {
  const verdict = await judge.validate({ user: "admin", ...input });
  expect(verdict.code, verdict.message).toBe(code);
  expect(verdict.allowed).toBe(code === undefined);
  for (const mention of mentions) expect(verdict.message).toContain(mention);
}
