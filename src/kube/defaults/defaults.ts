// What the API server's decoder makes of a manifest, as of Kubernetes 1.34.
import { groupKind } from "../state-kinds.ts";
import { isObject, own, setOwn, type JsonObject } from "../json.ts";
import { groupOf, type KubeObject } from "../objects.ts";
import { canonicalQuantities, dropNulls, ensure, fill, objectsAt, omitZero } from "./fields.ts";
import { isKubernetesGroup } from "../known-kinds.ts";
import { defaultClaimSpec, defaultPod } from "./pod-defaults.ts";
import { defaultWorkload } from "./workloads.ts";

const RBAC = "rbac.authorization.k8s.io";

function defaultService(service: KubeObject): void {
  const spec = ensure(service, "spec");
  omitZero(spec, "externalIPs selector clusterIP ports");
  fill(spec, { type: "ClusterIP", sessionAffinity: "None" });
  if (spec.sessionAffinity === "ClientIP")
    fill(ensure(ensure(spec, "sessionAffinityConfig"), "clientIP"), { timeoutSeconds: 10_800 });
  for (const port of objectsAt(spec, "ports")) {
    omitZero(port, "targetPort nodePort");
    fill(port, { protocol: "TCP", targetPort: port.port });
  }
  const isReachedFromOutside =
    spec.type === "NodePort" || spec.type === "LoadBalancer" || (spec.type === "ClusterIP" && spec.externalIPs);
  if (isReachedFromOutside) fill(spec, { externalTrafficPolicy: "Cluster" });
  if (spec.type !== "ExternalName") fill(spec, { internalTrafficPolicy: "Cluster" });
  if (spec.type === "LoadBalancer") fill(spec, { allocateLoadBalancerNodePorts: true });
  fill(service, { status: { loadBalancer: {} } });
}

function defaultSecret(secret: KubeObject): void {
  for (const [key, text] of Object.entries(isObject(secret.stringData) ? secret.stringData : {}))
    setOwn<unknown>(ensure(secret, "data"), key, Buffer.from(String(text)).toString("base64"));
  delete secret.stringData;
  omitZero(secret, "data");
  fill(secret, { type: "Opaque" });
}

function defaultBinding(binding: KubeObject): void {
  omitZero(binding, "subjects");
  fill(objectsAt(binding, "roleRef"), { apiGroup: RBAC });
  for (const subject of objectsAt(binding, "subjects")) {
    omitZero(subject, "apiGroup namespace");
    if (subject.kind === "User" || subject.kind === "Group") fill(subject, { apiGroup: RBAC });
  }
}

function defaultLimits(item: JsonObject): void {
  canonicalQuantities(item, "max", "min", "default", "defaultRequest", "maxLimitRequestRatio");
  if (item.type !== "Container") return;
  for (const [to, from] of [
    ["default", "max"],
    ["defaultRequest", "default"],
    ["defaultRequest", "min"],
  ] as const)
    for (const amounts of objectsAt(item, from)) fill(ensure(item, to), amounts);
}

const BY_KIND: Readonly<Record<string, (object: KubeObject) => void>> = {
  "/Pod": defaultPod,
  "/Service": defaultService,
  "/Secret": defaultSecret,
  "/ConfigMap": (map) => omitZero(map, "data binaryData"),
  "/Endpoints": (endpoints) => fill(objectsAt(endpoints, "subsets.ports"), { protocol: "TCP" }),
  "/LimitRange": (range) => objectsAt(range, "spec.limits").forEach(defaultLimits),
  "/ResourceQuota": (quota) => canonicalQuantities(quota, "spec.hard"),
  "/Namespace"(namespace) {
    const { metadata } = namespace;
    if (metadata.name) (metadata.labels ??= {})["kubernetes.io/metadata.name"] = metadata.name;
    fill(namespace, { spec: {} });
    fill(ensure(namespace, "status"), { phase: "Active" });
  },
  "/PersistentVolumeClaim"(claim) {
    defaultClaimSpec(ensure(claim, "spec"));
    fill(ensure(claim, "status"), { phase: "Pending" });
  },
  "/PersistentVolume"(volume) {
    fill(ensure(volume, "spec"), { persistentVolumeReclaimPolicy: "Retain", volumeMode: "Filesystem" });
    canonicalQuantities(volume, "spec.capacity");
  },
  "discovery.k8s.io/EndpointSlice": (slice) => fill(objectsAt(slice, "ports"), { name: "", protocol: "TCP" }),
  "networking.k8s.io/NetworkPolicy"(policy) {
    const spec = ensure(policy, "spec");
    omitZero(spec, "ingress egress policyTypes");
    fill(spec, { podSelector: {}, policyTypes: spec.egress ? ["Ingress", "Egress"] : ["Ingress"] });
    fill([...objectsAt(spec, "ingress.ports"), ...objectsAt(spec, "egress.ports")], { protocol: "TCP" });
  },
  [`${RBAC}/RoleBinding`]: defaultBinding,
  [`${RBAC}/ClusterRoleBinding`]: defaultBinding,
};

/** Only a custom resource's schema can let a null stay. */
export function dropUnstoredNulls(object: KubeObject): void {
  dropNulls(isKubernetesGroup(groupOf(object.apiVersion ?? "")) ? object : object.metadata);
}

export function setDefaults(object: KubeObject): void {
  dropUnstoredNulls(object);
  omitZero(ensure(object, "metadata"), "name generateName namespace labels annotations finalizers ownerReferences");
  (own(BY_KIND, groupKind(object)) ?? defaultWorkload)(object);
}
