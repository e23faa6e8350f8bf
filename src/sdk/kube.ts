// `sluice-gateway/kube`: pure functions of Kubernetes values.
export { parseGoDuration } from "../kube/duration.ts";
export { parseImage, splitImage, type Image } from "../kube/images.ts";
export { isObject, own, parseJson, type JsonObject } from "../kube/json.ts";
export { dnsLabelFault, dnsSubdomainFault, labelKeyFault, labelValueFault, pathSegmentFault } from "../kube/names.ts";
export { qualifiedName, qualifiedResource } from "../kube/objects.ts";
export {
  CONTAINER_LISTS,
  containerPath,
  containersOf,
  type ContainerList,
  type PlacedContainer,
} from "../kube/pods.ts";
export { Quantity, sameQuantity } from "../kube/quantity.ts";
export { selectorFaults } from "../kube/selector-faults.ts";
export { matchesSelector, type Labels } from "../kube/selectors.ts";
