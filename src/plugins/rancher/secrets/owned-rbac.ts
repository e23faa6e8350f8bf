// Rancher gives a Secret's creator a Role and a RoleBinding that the Secret owns. If they outlived it, they would
// grant access to the next Secret of that name.
import {
  rbacReads,
  Refusal,
  type AdmissionRequest,
  type Cluster,
  type ClusterContext,
  type PolicyRule,
  type Read,
  type Role,
  type RoleBinding,
  type StoredObject,
  type Write,
} from "../../../sdk/index.ts";
import { deletedName } from "../common/review.ts";

const owningSecrets = ({ metadata }: StoredObject) =>
  (metadata.ownerReferences ?? [])
    .filter(({ apiVersion, kind }) => apiVersion === "v1" && kind === "Secret")
    .map(({ name }) => `${metadata.namespace}/${name}`);

const OWNERS = ["apiVersion", "kind", "name", "uid"].map((field) => `metadata.ownerReferences.${field}`);

const roles: Read<Role> = { ...rbacReads.roles, fields: [...OWNERS, "rules"], indexes: { secret: owningSecrets } };
const roleBindings: Read<RoleBinding> = {
  ...rbacReads.roleBindings,
  fields: [...OWNERS, "metadata.creationTimestamp", "roleRef"],
  indexes: { secret: owningSecrets, owned: (binding) => (owningSecrets(binding).length > 0 ? ["any"] : []) },
};
const secrets: Read = {
  apiVersion: "v1",
  kind: "Secret",
  resource: "secrets",
  fields: ["metadata.creationTimestamp", "metadata.deletionTimestamp"],
};

export const ownedReads = { roles, roleBindings, secrets };

export const ownedWrites = {
  roles: {
    apiVersion: roles.apiVersion,
    kind: roles.kind,
    resource: roles.resource,
    verbs: ["update"],
  } satisfies Write,
};

const keyOf = (request: AdmissionRequest) => `${request.namespace}/${deletedName(request)}`;

export function checkNotOrphaning(request: AdmissionRequest, cluster: Cluster<typeof ownedReads>): void {
  if (request.options?.propagationPolicy !== "Orphan" && request.options?.orphanDependents !== true) return;
  const key = keyOf(request);
  const owned = cluster.roles.byIndex("secret", key)[0] ?? cluster.roleBindings.byIndex("secret", key)[0];
  if (!owned) return;
  throw new Refusal(
    `the Secret ${key} owns the ${owned.kind} ${owned.metadata.name}, so its dependents may not be orphaned`,
    400,
  );
}

const isOnly = (values: readonly string[] | null | undefined, ...allowed: string[]) =>
  values?.length === 1 && allowed.some((value) => value === values[0]);

const readsOnlyThis = (rule: PolicyRule, secretName: string) =>
  isOnly(rule.apiGroups, "", "*") &&
  isOnly(rule.resources, "secrets") &&
  isOnly(rule.resourceNames, secretName) &&
  rule.verbs?.some((verb) => verb === "get" || verb === "*");

type OwnedContext = ClusterContext<typeof ownedReads, typeof ownedWrites>;

/** `secret` is what has the owner's name now, which may be a successor. */
function hasOutlived({ metadata: binding }: RoleBinding, secret: StoredObject | undefined): boolean {
  if (!secret || secret.metadata.deletionTimestamp) return true;
  const { uid, creationTimestamp } = secret.metadata;
  const isOwner = binding.ownerReferences?.some((owner) => owner.uid === uid);
  return !isOwner && (creationTimestamp ?? "") >= (binding.creationTimestamp ?? "");
}

/** The Roles that still let someone read a Secret which owns their binding and has gone. */
function outlivedGrants(cluster: Cluster<typeof ownedReads>) {
  return cluster.roleBindings.byIndex("owned", "any").flatMap((binding) =>
    owningSecrets(binding).flatMap((key) => {
      const [namespace, secretName = ""] = key.split("/");
      if (binding.roleRef.kind !== "Role" || !hasOutlived(binding, cluster.secrets.get(secretName, namespace)))
        return [];
      const role = cluster.roles.get(binding.roleRef.name, namespace);
      const grants = role?.rules?.some((rule) => readsOnlyThis(rule, secretName));
      return grants ? { namespace, secretName, binding } : [];
    }),
  );
}

/** `delete` stays, so that the user can repeat a deletion that a finalizer holds up. */
const reduced = (rule: PolicyRule): PolicyRule[] =>
  rule.verbs?.some((verb) => verb === "delete" || verb === "*") ? [{ ...rule, verbs: ["delete"] }] : [];

export async function revokeAccess({ cluster, write, derive }: OwnedContext): Promise<void> {
  const revoke = async ({ namespace, secretName, binding }: ReturnType<typeof outlivedGrants>[number]) => {
    // A binding can reach the snapshot before its Secret does.
    if (!hasOutlived(binding, await cluster.secrets.fetch(secretName, namespace))) return;
    const role = await cluster.roles.fetch(binding.roleRef.name, namespace);
    if (!role?.rules?.some((rule) => readsOnlyThis(rule, secretName))) return;
    const rules = role.rules.flatMap((rule) => (readsOnlyThis(rule, secretName) ? reduced(rule) : rule));
    await write.roles.update({ ...role, rules });
  };
  // A Role that cannot be written holds up no other.
  const failures: Error[] = [];
  for (const grant of derive(outlivedGrants)) await revoke(grant).catch((error: Error) => failures.push(error));
  if (failures[0]) throw failures[0];
}
