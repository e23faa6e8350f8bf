// RBAC rules, as a function of the plan.
import { judgesNewPods } from "../admission/variants.ts";
import { actingPermissions } from "../background/generating/permissions.ts";
import { POD_EVENT_PERMISSIONS } from "../background/pod-events.ts";
import { REPORT_PERMISSIONS, scanPermissions } from "../background/reports/permissions.ts";
import { groupOf, type KindRef } from "../kube/objects.ts";
import { isBuiltIn } from "../plan/code.ts";
import { keepsReports, type Config } from "../plan/config/schema.ts";
import type { DeclaredRead } from "../plan/declaration.ts";
import { GUARD } from "../plan/objects/settings.ts";
import type { Plan, PlannedPolicy } from "../plan/plan.ts";
import { REGISTRAR_PERMISSIONS, REMOVAL_PERMISSIONS, TRUST_PERMISSIONS } from "../registration/configurations.ts";
import { KUBERMATIC_PERMISSIONS } from "../registration/kubermatic.ts";
import type { Permission } from "../sdk/plugin.ts";
import type { Write } from "../sdk/reads.ts";
import { OBJECT_PERMISSIONS } from "./policy-objects.ts";

export const ACCESS_REVIEW_PERMISSIONS: readonly Permission[] = [
  { apiGroups: ["authorization.k8s.io"], resources: ["subjectaccessreviews"], verbs: ["create"] },
];

const onKind = ({ apiVersion, resource }: KindRef, verbs: readonly string[]): Permission => ({
  apiGroups: [apiVersion === "*" ? "*" : groupOf(apiVersion)],
  resources: [resource],
  verbs,
});

export function readPermission(read: DeclaredRead): Permission {
  if (read.watch === false) return onKind(read, read.verbs ?? ["get", "list"]);
  return onKind(read, ["list", "watch", ...(read.verbs ?? ["get"])]);
}

/** An apply is a patch that may create its object, which one to a subresource never does. */
const rbacVerbs = ({ resource, verbs }: Write) =>
  verbs.flatMap((verb) => (verb !== "apply" ? verb : resource.includes("/") ? "patch" : ["patch", "create"]));

const writePermission = (write: Write) => onKind(write, rbacVerbs(write));

/** All but reads and writes in single namespaces, and access reviews, which depend on the config's `authorization`. */
export function policyPermissions(policy: PlannedPolicy): Permission[] {
  return mergePermissions([
    ...policy.reads.filter(({ namespace }) => !namespace).map(readPermission),
    ...policy.writes.filter(({ namespaces }) => !namespaces).map(writePermission),
    ...policy.permissions,
    ...(policy.name === GUARD ? [...OBJECT_PERMISSIONS, ...ACCESS_REVIEW_PERMISSIONS] : []),
    ...actingPermissions(policy),
    ...(policy.rules.some(judgesNewPods) ? POD_EVENT_PERMISSIONS : []),
  ]);
}

function byTarget(permissions: readonly Permission[]): Map<string, Permission> {
  const targets = new Map<string, Permission>();
  for (const { apiGroups, resources, resourceNames = [], verbs } of permissions) {
    for (const group of apiGroups) {
      for (const resource of resources) {
        const key = `${group} ${resource} ${resourceNames.join()}`;
        targets.set(key, {
          apiGroups: [group],
          resources: [resource],
          ...(resourceNames.length > 0 && { resourceNames }),
          verbs: [...new Set([...(targets.get(key)?.verbs ?? []), ...verbs])].sort(),
        });
      }
    }
  }
  return targets;
}

/** One rule for each resource, in order, less what is `granted`. */
export function mergePermissions(
  permissions: readonly Permission[],
  granted: readonly Permission[] = [],
): Permission[] {
  const held = byTarget(granted);
  return [...byTarget(permissions)]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([key, rule]) => ({ ...rule, verbs: rule.verbs.filter((verb) => !held.get(key)?.verbs.includes(verb)) }))
    .filter(({ verbs }) => verbs.length > 0);
}

/** The uninstall hook shares the account: whoever may update the configurations can empty them anyway. */
export const GATEWAY_PERMISSIONS = mergePermissions([
  ...REGISTRAR_PERMISSIONS,
  ...TRUST_PERMISSIONS,
  ...REMOVAL_PERMISSIONS,
]);

export function clusterPermissions({ policies, authorization }: Plan, config: Config): Permission[] {
  const reviewsAccess = authorization === "api-server" && policies.some(({ authorizes }) => authorizes);
  return mergePermissions([
    ...GATEWAY_PERMISSIONS,
    ...policies.flatMap(policyPermissions),
    ...(keepsReports(config) ? [...REPORT_PERMISSIONS, ...policies.flatMap(scanPermissions)] : []),
    ...(config.registration.kubermatic ? KUBERMATIC_PERMISSIONS : []),
    ...(reviewsAccess ? ACCESS_REVIEW_PERMISSIONS : []),
  ]);
}

const limitedPermissions = ({ reads, writes }: PlannedPolicy) => [
  ...reads.flatMap((read) => (read.namespace ? { namespace: read.namespace, rule: readPermission(read) } : [])),
  ...writes.flatMap(
    (write) => write.namespaces?.map((namespace) => ({ namespace, rule: writePermission(write) })) ?? [],
  ),
];

/** Built-in plugins limit themselves to no namespace but Sluice's own. */
export const ownPermissions = (policies: readonly PlannedPolicy[]) =>
  mergePermissions(
    policies
      .filter(isBuiltIn)
      .flatMap(limitedPermissions)
      .map(({ rule }) => rule),
  );

/** By namespace, for the other policies' reads and writes that are limited to some. */
export function namespacePermissions({ policies }: Plan, granted: readonly Permission[]): Record<string, Permission[]> {
  const limited = policies.filter((policy) => !isBuiltIn(policy)).flatMap(limitedPermissions);
  const rulesIn = (name: string) =>
    mergePermissions(
      limited.filter((it) => it.namespace === name).map(({ rule }) => rule),
      granted,
    );
  const entries = limited.map(({ namespace }) => [namespace, rulesIn(namespace)] as const);
  return Object.fromEntries(entries.filter(([, rules]) => rules.length > 0));
}
