// Kubernetes' own resources: a state has no discovery to name them, and their short names are the same everywhere.
import { pluralOf } from "../../kube/state-kinds.ts";

export interface NamedResource {
  readonly group: string;
  readonly resource: string;
  /** In lower case: its singular, its kind and its short names. */
  readonly aliases: readonly string[];
}

/** By API group: kinds, each with its short names. Users and groups exist only to be impersonated. */
const KINDS = {
  "": `Binding ComponentStatus:cs ConfigMap:cm Endpoints:ep Event:ev LimitRange:limits Namespace:ns Node:no
    PersistentVolume:pv PersistentVolumeClaim:pvc Pod:po PodTemplate ReplicationController:rc ResourceQuota:quota Secret
    Service:svc ServiceAccount:sa User Group`,
  "admissionregistration.k8s.io": `MutatingWebhookConfiguration ValidatingAdmissionPolicy
    ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration`,
  "apiextensions.k8s.io": "CustomResourceDefinition:crd:crds",
  "apiregistration.k8s.io": "APIService",
  apps: "ControllerRevision DaemonSet:ds Deployment:deploy ReplicaSet:rs StatefulSet:sts",
  "authentication.k8s.io": "SelfSubjectReview TokenReview",
  "authorization.k8s.io": "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
  autoscaling: "HorizontalPodAutoscaler:hpa",
  batch: "CronJob:cj Job",
  "certificates.k8s.io": "CertificateSigningRequest:csr",
  "coordination.k8s.io": "Lease",
  "discovery.k8s.io": "EndpointSlice",
  "events.k8s.io": "Event:ev",
  "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
  "networking.k8s.io": "IPAddress:ip Ingress:ing IngressClass NetworkPolicy:netpol ServiceCIDR",
  "node.k8s.io": "RuntimeClass",
  policy: "PodDisruptionBudget:pdb",
  "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding Role RoleBinding",
  "resource.k8s.io": "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice",
  "scheduling.k8s.io": "PriorityClass:pc",
  "security.openshift.io": "SecurityContextConstraints:scc",
  "storage.k8s.io": "CSIDriver CSINode CSIStorageCapacity StorageClass:sc VolumeAttachment VolumeAttributesClass:vac",
};

export const KNOWN_RESOURCES: readonly NamedResource[] = Object.entries(KINDS).flatMap(([group, kinds]) =>
  kinds.split(/\s+/).map((entry) => {
    const [kind = "", ...shortNames] = entry.split(":");
    return { group, resource: pluralOf(kind), aliases: [kind.toLowerCase(), ...shortNames] };
  }),
);

export const KNOWN_SUBRESOURCES: ReadonlySet<string> = new Set(
  `approval attach binding ephemeralcontainers eviction exec finalize finalizers log portforward proxy resize scale
  status token`.split(/\s+/),
);
