// The kinds whose plural and scope are known with no cluster to ask.
import { pluralOf } from "./state-kinds.ts";
import { own } from "./json.ts";

/** For each API group, its cluster-scoped kinds and then its namespaced ones. */
type Scopes = Readonly<Record<string, readonly [cluster: string, namespaced: string]>>;

const KUBERNETES: Scopes = {
  "": [
    "Namespace Node PersistentVolume",
    "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
  ],
  "admissionregistration.k8s.io": [
    "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
    "",
  ],
  "apiextensions.k8s.io": ["CustomResourceDefinition", ""],
  "apiregistration.k8s.io": ["APIService", ""],
  apps: ["", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"],
  autoscaling: ["", "HorizontalPodAutoscaler"],
  batch: ["", "CronJob Job"],
  "certificates.k8s.io": ["CertificateSigningRequest ClusterTrustBundle", ""],
  "coordination.k8s.io": ["", "Lease"],
  "discovery.k8s.io": ["", "EndpointSlice"],
  "events.k8s.io": ["", "Event"],
  "flowcontrol.apiserver.k8s.io": ["FlowSchema PriorityLevelConfiguration", ""],
  "networking.k8s.io": ["IPAddress IngressClass ServiceCIDR", "Ingress NetworkPolicy"],
  "node.k8s.io": ["RuntimeClass", ""],
  policy: ["", "PodDisruptionBudget"],
  "rbac.authorization.k8s.io": ["ClusterRole ClusterRoleBinding", "Role RoleBinding"],
  "resource.k8s.io": ["DeviceClass ResourceSlice", "ResourceClaim ResourceClaimTemplate"],
  "scheduling.k8s.io": ["PriorityClass", ""],
  "storage.k8s.io": ["CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass", "CSIStorageCapacity"],
};

/** The custom resources that the built-in profiles judge. */
const PLATFORMS: Scopes = {
  "auditlog.cattle.io": ["AuditPolicy", ""],
  "authorization.openshift.io": ["", "RoleBindingRestriction"],
  "catalog.cattle.io": ["ClusterRepo", ""],
  "config.openshift.io": [
    "APIServer Authentication Console DNS FeatureGate Image ImageDigestMirrorSet ImageTagMirrorSet Infrastructure Ingress Network Node OAuth Project Proxy Scheduler",
    "",
  ],
  "management.cattle.io": [
    "AuthConfig Cluster Feature FleetWorkspace GlobalRole GlobalRoleBinding NodeDriver PodSecurityAdmissionConfigurationTemplate ProxyEndpoint RoleTemplate Setting Token User UserAttribute",
    "ClusterProxyConfig ClusterRoleTemplateBinding Project ProjectRoleTemplateBinding",
  ],
  "operator.openshift.io": ["DNS ImageContentSourcePolicy KubeControllerManager", ""],
  "project.openshift.io": ["Project ProjectRequest", ""],
  "quota.openshift.io": ["ClusterResourceQuota", ""],
  "route.openshift.io": ["", "Route"],
  "security.openshift.io": ["RangeAllocation SecurityContextConstraints", ""],
  "user.openshift.io": ["Group Identity User", ""],
};

/** The API server decodes these into types of its own, and so drops what is null. */
export const isKubernetesGroup = (group: string) => Object.hasOwn(KUBERNETES, group);

export function knownKind(group: string, kind: string): { resource: string; namespaced: boolean } | undefined {
  const scopes = own(KUBERNETES, group) ?? own(PLATFORMS, group) ?? [];
  const scope = scopes.findIndex((kinds) => kinds.split(" ").includes(kind));
  return scope === -1 ? undefined : { resource: pluralOf(kind), namespaced: scope === 1 };
}

export function builtInKindOf(group: string, resource: string): string | undefined {
  const kinds = (own(KUBERNETES, group) ?? []).join(" ").split(" ");
  return kinds.find((kind) => pluralOf(kind) === resource);
}

/** The table has all kinds of these groups, and they have one version. `extensions` has none left. */
const COMPLETE_GROUPS = ["", "apps", "batch", "extensions", "rbac.authorization.k8s.io"];

/** Whether no cluster can serve it. Taken for a custom resource, a slip such as `kind: pod` would escape the rules. */
export function isMistyped(group: string, version: string, kind: string): boolean {
  if (COMPLETE_GROUPS.includes(group)) return version !== "v1" || !knownKind(group, kind);
  const known = (own(KUBERNETES, group) ?? own(PLATFORMS, group) ?? []).join(" ").split(" ");
  return known.some((it) => it !== kind && it.toLowerCase() === kind.toLowerCase());
}
