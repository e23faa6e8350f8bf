// What Kubernetes 1.28 to 1.34 can serve, with every feature switched on.

export interface ServedResource {
  readonly group: string;
  readonly version: string;
  /** Such as `pods` or `pods/exec`. */
  readonly resource: string;
}

/** A group, its versions with the preferred one first, and the resources that they have, with subresources after slashes. */
const TABLE = [
  ["", "v1", "bindings componentstatuses configmaps endpoints events limitranges podtemplates secrets"],
  ["", "v1", "namespaces/finalize/status nodes/proxy/status persistentvolumeclaims/status persistentvolumes/status"],
  ["", "v1", "pods/attach/binding/ephemeralcontainers/eviction/exec/log/portforward/proxy/resize/status"],
  ["", "v1", "replicationcontrollers/scale/status resourcequotas/status serviceaccounts/token services/proxy/status"],
  ["admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations validatingwebhookconfigurations"],
  ["admissionregistration.k8s.io", "v1 v1beta1 v1alpha1", "mutatingadmissionpolicies mutatingadmissionpolicybindings"],
  ["admissionregistration.k8s.io", "v1 v1beta1 v1alpha1", "validatingadmissionpolicies/status"],
  ["admissionregistration.k8s.io", "v1 v1beta1 v1alpha1", "validatingadmissionpolicybindings"],
  ["apiextensions.k8s.io", "v1", "customresourcedefinitions/status"],
  ["apiregistration.k8s.io", "v1", "apiservices/status"],
  ["apps", "v1", "controllerrevisions daemonsets/status deployments/scale/status"],
  ["apps", "v1", "replicasets/scale/status statefulsets/scale/status"],
  ["authentication.k8s.io", "v1", "selfsubjectreviews tokenreviews"],
  ["authorization.k8s.io", "v1", "localsubjectaccessreviews subjectaccessreviews"],
  ["authorization.k8s.io", "v1", "selfsubjectaccessreviews selfsubjectrulesreviews"],
  ["autoscaling", "v2 v1", "horizontalpodautoscalers/status"],
  ["batch", "v1", "cronjobs/status jobs/status"],
  ["certificates.k8s.io", "v1", "certificatesigningrequests/approval/status"],
  ["certificates.k8s.io", "v1 v1beta1 v1alpha1", "clustertrustbundles podcertificaterequests/status"],
  ["coordination.k8s.io", "v1", "leases"],
  ["discovery.k8s.io", "v1", "endpointslices"],
  ["events.k8s.io", "v1", "events"],
  ["flowcontrol.apiserver.k8s.io", "v1 v1beta3 v1beta2", "flowschemas/status prioritylevelconfigurations/status"],
  ["networking.k8s.io", "v1", "ingressclasses ingresses/status networkpolicies"],
  ["networking.k8s.io", "v1 v1beta1 v1alpha1", "ipaddresses servicecidrs/status"],
  ["node.k8s.io", "v1", "runtimeclasses"],
  ["policy", "v1", "poddisruptionbudgets/status"],
  ["rbac.authorization.k8s.io", "v1", "clusterrolebindings clusterroles rolebindings roles"],
  ["resource.k8s.io", "v1 v1beta2 v1beta1 v1alpha3 v1alpha2", "deviceclasses resourceclaims/status"],
  ["resource.k8s.io", "v1 v1beta2 v1beta1 v1alpha3 v1alpha2", "resourceclaimtemplates resourceslices"],
  ["scheduling.k8s.io", "v1", "priorityclasses"],
  ["storage.k8s.io", "v1", "csidrivers csinodes csistoragecapacities storageclasses volumeattachments/status"],
  ["storage.k8s.io", "v1 v1beta1 v1alpha1", "volumeattributesclasses"],
] as const;

function withSubresources(entry: string): string[] {
  const [parent = "", ...children] = entry.split("/");
  return [parent, ...children.map((child) => `${parent}/${child}`)];
}

export const BUILT_IN_RESOURCES: readonly ServedResource[] = TABLE.flatMap(([group, versions, entries]) =>
  entries
    .split(" ")
    .flatMap(withSubresources)
    .flatMap((resource) => versions.split(" ").map((version) => ({ group, version, resource }))),
);

/** The operations with which a built-in resource reaches admission. */
export function operationsOn(resource: string): readonly string[] {
  const [, child] = resource.split("/");
  if (child === undefined) return ["CREATE", "UPDATE", "DELETE"];
  if (["attach", "exec", "portforward", "proxy"].includes(child)) return ["CONNECT"];
  if (["binding", "eviction", "token"].includes(child)) return ["CREATE"];
  return child === "log" ? [] : ["UPDATE"];
}
