const GROUP = "rbac.authorization.k8s.io";
const apiVersion = `${GROUP}/v1`;

/** A ClusterRole or, with a namespace, a Role. */
export const roleWith = (name, rules, namespace?) => ({
  apiVersion,
  kind: namespace ? "Role" : "ClusterRole",
  metadata: { name, namespace },
  rules,
});

/** A ClusterRoleBinding or, with a namespace, a RoleBinding. A subject that is a string is a user. */
export const bindingTo = (name, role, subjects, namespace?) => ({
  apiVersion,
  kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
  metadata: { name, namespace },
  roleRef: { apiGroup: GROUP, kind: role.kind ?? "ClusterRole", name: role.metadata?.name ?? role },
  subjects: subjects.map((it) => (typeof it === "string" ? { kind: "User", name: it } : it)),
});

/** The role and the binding that give a user one rule. */
export function grantTo(user, rule, namespace?) {
  const role = roleWith(`${user}-right`, [{ apiGroups: [""], ...rule }]);
  return [role, bindingTo(`${user}-right`, role, [user], namespace)];
}
