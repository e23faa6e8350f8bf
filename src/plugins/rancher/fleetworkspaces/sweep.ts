// A workspace's objects are made before the API server has decided, and a later check may still refuse the request.
import type { Controller, StoredObject } from "../../../sdk/index.ts";
import { adminBindingName, OWN_ROLE_PREFIX, ownBindingName, UNCONFIRMED } from "./objects.ts";
import type { reads, WorkspaceContext, writes } from "./objects.ts";

/** Twice the API server's default limit for a whole request. */
const GRACE_MS = 120_000;

const createdMs = ({ metadata }: StoredObject) => Date.parse(metadata.creationTimestamp ?? "") || Date.now();

/** The namespace stays: it may have been in use, had the workspace come and gone while no one held the Lease. */
async function removeLeftovers({ write }: WorkspaceContext, name: string, role: StoredObject): Promise<void> {
  const made = role.metadata.labels?.[UNCONFIRMED];
  await write.clusterRoleBindings.delete(ownBindingName(name));
  if (made === "binding") await write.roleBindings.delete(adminBindingName(name), name);
  // Last, so that a failure above is tried again.
  await write.clusterRoles.delete(role.metadata.name);
}

/** Confirms the workspaces that came to exist, and takes back the rights given for those that never did. */
export const sweep: Controller<typeof reads, typeof writes> = {
  for: "labelledRoles",
  keysFor: { workspaces: ({ metadata }) => [{ name: OWN_ROLE_PREFIX + metadata.name }] },
  intervalSeconds: 600,
  async reconcile(context, { name: roleName }) {
    const { cluster, write } = context;
    const role = roleName.startsWith(OWN_ROLE_PREFIX) ? cluster.labelledRoles.get(roleName) : undefined;
    if (!role?.metadata.labels?.[UNCONFIRMED]) return undefined;
    const name = roleName.slice(OWN_ROLE_PREFIX.length);
    const leftMs = createdMs(role) + GRACE_MS - Date.now();
    const isOverdue = leftMs < 0;
    if (isOverdue ? await cluster.workspaces.getOrFetch(name) : cluster.workspaces.get(name)) {
      // In a merge patch, null removes the key.
      const labels = { [UNCONFIRMED]: null } as unknown as Record<string, string>;
      await write.clusterRoles.patch({ metadata: { name: roleName, labels } });
    } else if (isOverdue) await removeLeftovers(context, name, role);
    else return { requeueAfterSeconds: leftMs / 1000 };
    return undefined;
  },
};
