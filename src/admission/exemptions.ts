import type { KubeObject } from "../kube/objects.ts";
import { matchesSelector, type LabelSelector } from "../kube/selectors.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { isNamespaceObject } from "./rules.ts";
import { selectsNamespaceOf, type NamespaceLookup } from "./selecting.ts";

/** It applies to a request that meets every condition that it has. */
export interface Exemption {
  readonly reason: string;
  /** Milliseconds since the epoch. */
  readonly expires?: number;
  readonly namespaces?: readonly string[];
  readonly namespaceSelector?: LabelSelector;
  readonly objectSelector?: LabelSelector;
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
}

/** Their requests bring another kind of object, with no labels or with whichever the requester likes. */
export const PARENT_SUBRESOURCES = ["attach", "binding", "eviction", "exec", "portforward", "proxy", "scale", "token"];

export const isAboutParent = ({ subResource = "" }: AdmissionRequest) => PARENT_SUBRESOURCES.includes(subResource);

/** With nothing to read labels from, no selector matches, not even one that asks for a label's absence. */
const selects = (selector: LabelSelector, object: Partial<KubeObject> | null | undefined) =>
  object?.metadata != null && matchesSelector(selector, object.metadata.labels);

/** `parent` is the object that such a subresource belongs to. */
export function isExempt(
  exemption: Exemption,
  request: AdmissionRequest,
  lookup: NamespaceLookup,
  parent?: KubeObject,
): boolean {
  const { expires = Infinity, namespaceSelector, objectSelector, users, groups } = exemption;
  const { userInfo } = request;
  const object = request.object ?? request.oldObject;
  const namespace = (isNamespaceObject(request) ? object?.metadata?.name : request.namespace) ?? "";
  return (
    (exemption.namespaces?.includes(namespace) ?? true) &&
    (users?.includes(userInfo.username ?? "") ?? true) &&
    (groups?.some((group) => userInfo.groups?.includes(group)) ?? true) &&
    (!objectSelector || selects(objectSelector, isAboutParent(request) ? parent : object)) &&
    (!namespaceSelector || selectsNamespaceOf(namespaceSelector, request, lookup) === true) &&
    Date.now() < expires
  );
}
