// Declarations that many plugins share. Sharing one means one watch and one index for all of them.
import type { UserInfo } from "../kube/objects.ts";
import { identityKeys, subjectKeys, type PolicyRule, type Role, type RoleBinding } from "../kube/rbac.ts";
import type { Cluster, Read } from "./reads.ts";

export const namespaces: Read = {
  apiVersion: "v1",
  kind: "Namespace",
  resource: "namespaces",
  fields: ["metadata.labels", "metadata.annotations", "metadata.deletionTimestamp"],
};

const apiVersion = "rbac.authorization.k8s.io/v1";

const scopedKey = (namespace: string, subject: string) => `${namespace}/${subject}`;

const bindingParts = {
  fields: ["subjects", "roleRef"],
  indexes: {
    subject: (binding: RoleBinding) =>
      subjectKeys(binding).map((key) => scopedKey(binding.metadata.namespace ?? "", key)),
  },
};

const roles: Read<Role> = { apiVersion, kind: "Role", resource: "roles", fields: ["rules"] };
const clusterRoles: Read<Role> = { apiVersion, kind: "ClusterRole", resource: "clusterroles", fields: ["rules"] };
const roleBindings: Read<RoleBinding> = { apiVersion, kind: "RoleBinding", resource: "rolebindings", ...bindingParts };
const clusterRoleBindings: Read<RoleBinding> = {
  apiVersion,
  kind: "ClusterRoleBinding",
  resource: "clusterrolebindings",
  ...bindingParts,
};

/** Spread these into `reads` to use `rulesHeldBy`. */
export const rbacReads = { roles, clusterRoles, roleBindings, clusterRoleBindings };

export type RbacCluster = Cluster<typeof rbacReads>;

/** The role that a binding grants, if it exists. */
export function boundRole(cluster: RbacCluster, { roleRef, metadata }: RoleBinding): Role | undefined {
  if (roleRef.kind === "ClusterRole") return cluster.clusterRoles.get(roleRef.name);
  return roleRef.kind === "Role" && metadata.namespace
    ? cluster.roles.get(roleRef.name, metadata.namespace)
    : undefined;
}

export interface HeldRules {
  rules: PolicyRule[];
  /** Bindings to a role that does not exist. They grant nothing. */
  dangling: RoleBinding[];
}

/** The rules bound to a user in the whole cluster and, if one is given, in a namespace. */
export function rulesHeldBy(cluster: RbacCluster, user: UserInfo, namespace?: string): HeldRules {
  const bindings = identityKeys(user).flatMap((key) => [
    ...cluster.clusterRoleBindings.byIndex("subject", scopedKey("", key)),
    // No namespace has a slash, and one that had could spell another's key.
    ...(namespace && !namespace.includes("/")
      ? cluster.roleBindings.byIndex("subject", scopedKey(namespace, key))
      : []),
  ]);
  const held = new Set<Role>();
  const dangling: RoleBinding[] = [];
  for (const binding of new Set(bindings)) {
    const role = boundRole(cluster, binding);
    if (role) held.add(role);
    else dangling.push(binding);
  }
  return { rules: [...held].flatMap((role) => role.rules ?? []), dangling };
}
