import { certificateSecretPermissions } from "../certs/secret-store.ts";
import { leasePermissions } from "../cluster/lease.ts";
import type { Config } from "../plan/config/schema.ts";
import type { PlannedPolicy } from "../plan/plan.ts";
import { REGISTRAR_PERMISSIONS, REMOVAL_PERMISSIONS, TRUST_PERMISSIONS } from "../registration/configurations.ts";
import { KUBERMATIC_PERMISSIONS } from "../registration/kubermatic.ts";
import type { Permission } from "../sdk/plugin.ts";
import { metadata, NAME, OWN_SECRET, type Manifest } from "./common.ts";
import { ACCESS_REVIEW_PERMISSIONS, mergePermissions, pluginPermissions } from "./permissions.ts";
import type { ManifestFlags } from "./settings.ts";

const GROUP = "rbac.authorization.k8s.io";

/** The uninstall hook shares the account: whoever may update the configurations can empty them anyway. */
export const GATEWAY_PERMISSIONS = mergePermissions([
  ...REGISTRAR_PERMISSIONS,
  ...TRUST_PERMISSIONS,
  ...REMOVAL_PERMISSIONS,
]);

export function clusterPermissions(config: Config, plugins: readonly PlannedPolicy[]): Permission[] {
  const reviewsAccess = config.authorization === "api-server" && plugins.some((plugin) => plugin.authorizes);
  return mergePermissions([
    ...GATEWAY_PERMISSIONS,
    ...plugins.flatMap((plugin) => pluginPermissions(plugin)),
    ...(config.registration.kubermatic ? KUBERMATIC_PERMISSIONS : []),
    ...(reviewsAccess ? ACCESS_REVIEW_PERMISSIONS : []),
  ]);
}

/** The account, its grants, and the shared objects, empty, so that an uninstall removes them. */
export function accessObjects(
  { namespace, tlsSecret }: ManifestFlags,
  { lease }: Config,
  clusterRules: readonly Permission[],
): Manifest[] {
  const apiVersion = `${GROUP}/v1`;
  const grant = (kind: string, rules: readonly Permission[], scope?: string): Manifest[] => [
    { apiVersion, kind, metadata: metadata(NAME, scope), rules },
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata: metadata(NAME, scope),
      roleRef: { apiGroup: GROUP, kind, name: NAME },
      subjects: [{ kind: "ServiceAccount", name: NAME, namespace }],
    },
  ];
  const ownRules = [...leasePermissions(lease.name), ...(tlsSecret ? [] : certificateSecretPermissions(OWN_SECRET))];
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: metadata(NAME, namespace) },
    ...grant("ClusterRole", clusterRules),
    ...grant("Role", ownRules, namespace),
    { apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: metadata(lease.name, namespace) },
    ...(tlsSecret ? [] : [{ apiVersion: "v1", kind: "Secret", metadata: metadata(OWN_SECRET, namespace) }]),
  ];
}
