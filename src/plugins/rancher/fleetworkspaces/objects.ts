// What a workspace comes with: a namespace, and the bindings that make its creator the admin of both.
import { namespaces, rbacReads } from "../../../sdk/index.ts";
import type { ClusterContext, KindRef, StoredObject, Write, WriteVerb } from "../../../sdk/index.ts";
import { managementKind } from "../rbac/kinds.ts";
import { MANAGEMENT_GROUP } from "../rules.ts";

export const RBAC_GROUP = "rbac.authorization.k8s.io";
export const ADMIN_ROLE = "fleetworkspace-admin";
export const MANAGED_BY = "app.kubernetes.io/managed-by";
export const OWN_ROLE_PREFIX = "fleetworkspace-own-";

/** What the review of a new workspace tells the controller, which removes both once it has acted on them. */
export const CREATOR = "sluice.internal/workspace-creator";
/** The uid of the existing namespace that the creator was found to be allowed to take. */
export const ADOPTED = "sluice.internal/workspace-adopts";

export const ALLOW_EXISTING = "field.cattle.io/allow-fleetworkspace-creation-for-existing-namespace";

export const isRanchers = ({ metadata }: StoredObject) => metadata.labels?.[MANAGED_BY] === "rancher";
export const isOpenToWorkspaces = (namespace: StoredObject) =>
  isRanchers(namespace) || namespace.metadata.annotations?.[ALLOW_EXISTING] === "true";

export const adminBindingName = (workspace: string) => `fleetworkspace-admin-binding-${workspace}`;
export const ownBindingName = (workspace: string) => `fleetworkspace-own-binding-${workspace}`;

export const reads = {
  ...rbacReads,
  namespaces: { ...namespaces, watch: false, verbs: ["get"] },
  workspaces: { ...managementKind("FleetWorkspace"), fields: ["metadata.annotations"] },
} as const;

const write = ({ apiVersion, kind, resource }: KindRef, ...verbs: WriteVerb[]): Write => ({
  apiVersion,
  kind,
  resource,
  verbs,
});

export const writes = {
  workspaces: write(reads.workspaces, "update"),
  namespaces: write(namespaces, "create"),
  roleBindings: write(rbacReads.roleBindings, "create", "delete"),
  clusterRoles: write(rbacReads.clusterRoles, "create"),
  clusterRoleBindings: write(rbacReads.clusterRoleBindings, "create", "delete"),
};

export type WorkspaceContext = ClusterContext<typeof reads, typeof writes>;

export const ALL_ON_WORKSPACES = { apiGroups: [MANAGEMENT_GROUP], resources: ["fleetworkspaces"], verbs: ["*"] };

export const bindingTo = (role: string, username: string) => ({
  roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: role },
  subjects: [{ apiGroup: RBAC_GROUP, kind: "User", name: username }],
});

export function ownRole({ metadata: { name, uid = "" } }: StoredObject): StoredObject {
  const owner = { apiVersion: "v1", kind: "Namespace", name, uid, controller: false, blockOwnerDeletion: false };
  return {
    metadata: { name: OWN_ROLE_PREFIX + name, ownerReferences: [owner] },
    rules: [{ ...ALL_ON_WORKSPACES, resourceNames: [name] }],
  };
}
