// A workspace's objects are made before the API server has decided, and a later check may still refuse the request.
import type { StoredObject } from "../../../index.ts";
import {
  adminBindingName,
  MANAGED_BY,
  OWN_ROLE_PREFIX,
  ownBindingName,
  UNCONFIRMED,
  type WorkspaceContext,
} from "./objects.ts";

/** Twice the API server's default limit for a whole request. */
const GRACE_MS = 120_000;
/** The longest that a webhook may take. */
const REVIEW_MS = 30_000;

const createdMs = ({ metadata }: StoredObject) => Date.parse(metadata.creationTimestamp ?? "");

/** The label alone is no proof: whoever may write a ClusterRole could set it to have any namespace deleted. */
async function isMadeWith({ cluster }: WorkspaceContext, name: string, role: StoredObject): Promise<boolean> {
  const namespace = await cluster.namespaces.fetch(name);
  return (
    namespace?.metadata.labels?.[MANAGED_BY] === "rancher" &&
    Math.abs(createdMs(role) - createdMs(namespace)) <= REVIEW_MS
  );
}

async function removeLeftovers(context: WorkspaceContext, name: string, role: StoredObject): Promise<void> {
  const { write } = context;
  const made = role.metadata.labels?.[UNCONFIRMED];
  await write.clusterRoleBindings.delete(ownBindingName(name));
  if (made !== "role") await write.roleBindings.delete(adminBindingName(name), name);
  if (made === "namespace" && (await isMadeWith(context, name, role))) await write.namespaces.delete(name);
  // Last, so that a failure above is tried again.
  await write.clusterRoles.delete(role.metadata.name);
}

/** Confirms the workspaces that came to exist, and removes what was made for those that never did. */
export async function sweep(context: WorkspaceContext): Promise<void> {
  const { cluster, write } = context;
  for (const role of cluster.labelledRoles.byIndex("unconfirmed", UNCONFIRMED)) {
    const roleName = role.metadata.name;
    if (!roleName.startsWith(OWN_ROLE_PREFIX)) continue;
    const name = roleName.slice(OWN_ROLE_PREFIX.length);
    const isOverdue = Date.now() - createdMs(role) > GRACE_MS;
    if (isOverdue ? await cluster.workspaces.getOrFetch(name) : cluster.workspaces.get(name)) {
      // In a merge patch, null removes the key.
      const labels = { [UNCONFIRMED]: null } as unknown as Record<string, string>;
      await write.clusterRoles.patch({ metadata: { name: roleName, labels } });
    } else if (isOverdue) await removeLeftovers(context, name, role);
  }
}
