// `sluice-gateway/kube`: pure functions of Kubernetes values.
export { parseGoDuration } from "../kube/duration.ts";
export { parseImage, splitImage, type Image } from "../kube/images.ts";
export { endOfString, isObject, own, parseJson, type JsonObject } from "../kube/json.ts";
export { dnsLabelFault, dnsSubdomainFault, labelKeyFault, labelValueFault, pathSegmentFault } from "../kube/names.ts";
export { qualifiedName, qualifiedResource } from "../kube/objects.ts";
export {
  CONTAINER_LISTS,
  containerPath,
  containerSecurityContext,
  containersOf,
  podSecurityContext,
  podWith,
  seLinuxOptions,
  type Capabilities,
  type ContainerList,
  type ContainerSecurityContext,
  type PlacedContainer,
  type PodSecurityContext,
  type SeccompProfile,
  type SeLinuxOptions,
} from "../kube/pods.ts";
export { Quantity, sameQuantity } from "../kube/quantity.ts";
export { MASTERS_GROUP, policyRuleShape, serviceAccountUsername } from "../kube/rbac.ts";
export { labelSelector, operatorFaults, selectorFaults, type FieldFault } from "../kube/selector-faults.ts";
export { matchesSelector, type Labels } from "../kube/selectors.ts";
