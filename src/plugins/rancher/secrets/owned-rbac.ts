// Rancher gives a Secret's creator a Role and a RoleBinding that the Secret owns. If they outlived it, they would
// grant access to the next Secret of that name.
import {
  isApiError,
  rbacReads,
  Refusal,
  type AdmissionRequest,
  type Cluster,
  type Context,
  type PolicyRule,
  type Read,
  type Role,
  type RoleBinding,
  type StoredObject,
  type Write,
} from "../../../sdk/index.ts";
import { retryOnConflict } from "../common/conflicts.ts";
import { deletedName } from "../common/review.ts";

const owningSecrets = ({ metadata }: StoredObject) =>
  (metadata.ownerReferences ?? [])
    .filter(({ apiVersion, kind }) => apiVersion === "v1" && kind === "Secret")
    .map(({ name }) => `${metadata.namespace}/${name}`);

const OWNERS = ["apiVersion", "kind", "name"].map((field) => `metadata.ownerReferences.${field}`);

const roles: Read<Role> = { ...rbacReads.roles, fields: OWNERS, indexes: { secret: owningSecrets } };
const roleBindings: Read<RoleBinding> = {
  ...rbacReads.roleBindings,
  fields: [...OWNERS, "roleRef"],
  indexes: { secret: owningSecrets },
};

export const ownedReads = { roles, roleBindings };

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

type OwnedContext = Context<typeof ownedReads, typeof ownedWrites>;

async function reduceRole(
  roleName: string,
  request: AdmissionRequest,
  { cluster, write }: OwnedContext,
): Promise<void> {
  const role = await cluster.roles.fetch(roleName, request.namespace);
  const secretName = deletedName(request);
  if (!role?.rules?.some((rule) => readsOnlyThis(rule, secretName))) return;
  // `delete` stays, so that the user can repeat a deletion that fails later on.
  const rules = role.rules.map((rule) => (readsOnlyThis(rule, secretName) ? { ...rule, verbs: ["delete"] } : rule));
  await write.roles.update({ ...role, rules }).catch((error: unknown) => {
    if (!isApiError(error, 404)) throw error;
  });
}

async function reduceRoles(names: Iterable<string>, request: AdmissionRequest, context: OwnedContext): Promise<void> {
  for (const name of names) await retryOnConflict(() => reduceRole(name, request, context));
}

/** Every Secret's deletion comes here, so one that owns nothing stays synchronous. */
export function revokeAccess(request: AdmissionRequest, context: OwnedContext): Promise<void> | undefined {
  const bindings = context.cluster.roleBindings.byIndex("secret", keyOf(request));
  const names = new Set(bindings.filter(({ roleRef }) => roleRef.kind === "Role").map(({ roleRef }) => roleRef.name));
  return names.size > 0 ? reduceRoles(names, request, context) : undefined;
}
