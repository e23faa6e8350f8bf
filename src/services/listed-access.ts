// An access check that needs no snapshot, for the rare question of a plugin that has not declared `authorizes`.
import type { UserInfo } from "../kube/objects.ts";
import {
  identityKeys,
  MASTERS_GROUP,
  ruleAllows,
  subjectKeys,
  type Action,
  type Role,
  type RoleBinding,
} from "../kube/rbac.ts";
import { rbacReads } from "../sdk/common-reads.ts";
import type { ClusterCalls } from "./cluster-calls.ts";
import { bareKind } from "./views.ts";

/** By the RBAC objects of a cluster that has no authorizer to ask. */
export async function allowedByLists(calls: ClusterCalls, user: UserInfo, action: Action): Promise<boolean> {
  if (user.groups?.includes(MASTERS_GROUP)) return true;
  const { namespace } = action;
  const bindings = [
    ...(await calls.list(bareKind(rbacReads.clusterRoleBindings))),
    ...(namespace ? await calls.list(bareKind(rbacReads.roleBindings), { namespace }) : []),
  ] as RoleBinding[];
  const identities = new Set(identityKeys(user));
  for (const { roleRef, metadata } of bindings.filter((it) => subjectKeys(it).some((key) => identities.has(key)))) {
    const role: Role | undefined = await (roleRef.kind === "Role"
      ? calls.get(bareKind(rbacReads.roles), roleRef.name, metadata.namespace)
      : calls.get(bareKind(rbacReads.clusterRoles), roleRef.name));
    if (role?.rules?.some((rule) => ruleAllows(rule, action))) return true;
  }
  return false;
}
