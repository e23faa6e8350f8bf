// A workspace's objects are made before the API server has decided, and a later check may still refuse the request.
import type { StoredObject } from "../../../sdk/index.ts";
import { adminBindingName, OWN_ROLE_PREFIX, ownBindingName, UNCONFIRMED, type WorkspaceContext } from "./objects.ts";

/** Twice the API server's default limit for a whole request. */
const GRACE_MS = 120_000;

const createdMs = ({ metadata }: StoredObject) => Date.parse(metadata.creationTimestamp ?? "");

/** The namespace stays: it may have been in use, had the workspace come and gone while no one held the Lease. */
async function removeLeftovers({ write }: WorkspaceContext, name: string, role: StoredObject): Promise<void> {
  const made = role.metadata.labels?.[UNCONFIRMED];
  await write.clusterRoleBindings.delete(ownBindingName(name));
  if (made === "binding") await write.roleBindings.delete(adminBindingName(name), name);
  // Last, so that a failure above is tried again.
  await write.clusterRoles.delete(role.metadata.name);
}

/** Confirms the workspaces that came to exist, and takes back the rights given for those that never did. */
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
