// Gives a stored workspace its namespace, and its creator the rights to both, once.
import { equalJson, isApiError } from "../../../sdk/index.ts";
import type { Controller, RoleBinding, StoredObject, View, Writer } from "../../../sdk/index.ts";
import {
  ADMIN_ROLE,
  adminBindingName,
  ADOPTED,
  bindingTo,
  CREATOR,
  isOpenToWorkspaces,
  isRanchers,
  MANAGED_BY,
  OWN_ROLE_PREFIX,
  ownBindingName,
  ownRole,
} from "./objects.ts";
import type { reads, WorkspaceContext, writes } from "./objects.ts";

/** Rancher's own controller makes the namespace too, and may come first. Any other needs the review's leave. */
function belongsTo({ metadata }: StoredObject, namespace: StoredObject): boolean {
  const adopted = metadata.annotations?.[ADOPTED];
  if (adopted && adopted === namespace.metadata.uid) return isOpenToWorkspaces(namespace);
  return isRanchers(namespace) && (namespace.metadata.creationTimestamp ?? "") >= (metadata.creationTimestamp ?? "");
}

/** A binding that an earlier workspace of this name left would give this one to its creator. */
async function bind(view: View<RoleBinding>, writer: Writer, binding: RoleBinding): Promise<void> {
  const { name, namespace } = binding.metadata;
  const existing = await view.fetch(name, namespace);
  if (existing && equalJson([existing.roleRef, existing.subjects], [binding.roleRef, binding.subjects])) return;
  if (existing) await writer.delete(name, namespace);
  await writer.create(binding);
}

async function furnish({ cluster, write, report }: WorkspaceContext, workspace: StoredObject, creator: string) {
  const { name } = workspace.metadata;
  const existing = await cluster.namespaces.fetch(name);
  if (existing && !belongsTo(workspace, existing)) {
    return report(`the creator of the Fleet workspace ${name} gets no rights: its namespace is someone else's`);
  }
  const namespace =
    existing ?? (await write.namespaces.create({ metadata: { name, labels: { [MANAGED_BY]: "rancher" } } }));
  await bind(cluster.roleBindings, write.roleBindings, {
    metadata: { name: adminBindingName(name), namespace: name },
    ...bindingTo(ADMIN_ROLE, creator),
  });
  await write.clusterRoles.create(ownRole(namespace)).catch((error: unknown) => {
    if (!isApiError(error, 409)) throw error;
  });
  await bind(cluster.clusterRoleBindings, write.clusterRoleBindings, {
    metadata: { name: ownBindingName(name) },
    ...bindingTo(OWN_ROLE_PREFIX + name, creator),
  });
}

export const furnisher: Controller<typeof reads, typeof writes> = {
  for: "workspaces",
  intervalSeconds: 600,
  async reconcile(context, { name }) {
    const { cluster, write } = context;
    if (!cluster.workspaces.get(name)?.metadata.annotations?.[CREATOR]) return;
    // The snapshot could still show an earlier workspace of this name.
    const workspace = await cluster.workspaces.fetch(name);
    const { [CREATOR]: creator, [ADOPTED]: _, ...annotations } = workspace?.metadata.annotations ?? {};
    if (!workspace || !creator || workspace.metadata.deletionTimestamp) return;
    await furnish(context, workspace, creator);
    await write.workspaces.update({ ...workspace, metadata: { ...workspace.metadata, annotations } });
  },
};
