// What a workspace comes with: a namespace, and the bindings that make its creator the admin of both.
import { namespaces, rbacReads } from "../../../sdk/index.ts";
import type { ClusterContext, KindRef, Read, StoredObject, Write, WriteVerb } from "../../../sdk/index.ts";
import { managementKind } from "../rbac/kinds.ts";
import { MANAGEMENT_GROUP } from "../rules.ts";

export const RBAC_GROUP = "rbac.authorization.k8s.io";
export const ADMIN_ROLE = "fleetworkspace-admin";
export const MANAGED_BY = "app.kubernetes.io/managed-by";
export const OWN_ROLE_PREFIX = "fleetworkspace-own-";

/** Stays on a workspace's ClusterRole until the workspace is seen to exist. Its value is a `Made`. */
export const UNCONFIRMED = "sluice.internal/unconfirmed-workspace";

/** Whether the request made the binding in the namespace too, or just the ClusterRole and its binding. */
export type Made = "binding" | "role";

export const adminBindingName = (workspace: string) => `fleetworkspace-admin-binding-${workspace}`;
export const ownBindingName = (workspace: string) => `fleetworkspace-own-binding-${workspace}`;

const labelledRoles: Read = {
  ...rbacReads.clusterRoles,
  fields: ["metadata.labels", "metadata.creationTimestamp"],
};

export const reads = {
  ...rbacReads,
  labelledRoles,
  namespaces: { ...namespaces, watch: false, verbs: ["get"] },
  workspaces: { ...managementKind("FleetWorkspace"), fields: [] },
} as const;

const write = ({ apiVersion, kind, resource }: KindRef, ...more: WriteVerb[]): Write => ({
  apiVersion,
  kind,
  resource,
  verbs: ["create", "delete", ...more],
});

export const writes = {
  namespaces: write(namespaces),
  roleBindings: write(rbacReads.roleBindings),
  clusterRoles: write(rbacReads.clusterRoles, "patch"),
  clusterRoleBindings: write(rbacReads.clusterRoleBindings),
};

export type WorkspaceContext = ClusterContext<typeof reads, typeof writes>;

export const ALL_ON_WORKSPACES = { apiGroups: [MANAGEMENT_GROUP], resources: ["fleetworkspaces"], verbs: ["*"] };

export const bindingTo = (role: string, username: string) => ({
  roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: role },
  subjects: [{ apiGroup: RBAC_GROUP, kind: "User", name: username }],
});

export function ownRole({ metadata: { name, uid = "" } }: StoredObject, made: Made): StoredObject {
  const owner = { apiVersion: "v1", kind: "Namespace", name, uid, controller: false, blockOwnerDeletion: false };
  return {
    metadata: { name: OWN_ROLE_PREFIX + name, labels: { [UNCONFIRMED]: made }, ownerReferences: [owner] },
    rules: [{ ...ALL_ON_WORKSPACES, resourceNames: [name] }],
  };
}
