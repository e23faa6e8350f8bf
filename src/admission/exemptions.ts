import { matchesSelector, type LabelSelector } from "../kube/selectors.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import type { NamespaceLookup } from "./selecting.ts";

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

export function isExempt(exemption: Exemption, request: AdmissionRequest, lookup: NamespaceLookup): boolean {
  const { expires = Infinity, namespaceSelector, objectSelector, users, groups } = exemption;
  const { namespace = "", userInfo } = request;
  // With nothing to read labels from, no selector matches, not even one that asks for a label's absence.
  const selects = (selector: LabelSelector, { metadata }: Partial<NonNullable<AdmissionRequest["object"]>> = {}) =>
    metadata != null && matchesSelector(selector, metadata.labels);
  return (
    (exemption.namespaces?.includes(namespace) ?? true) &&
    (users?.includes(userInfo.username ?? "") ?? true) &&
    (groups?.some((group) => userInfo.groups?.includes(group)) ?? true) &&
    (!objectSelector || selects(objectSelector, request.object ?? request.oldObject ?? undefined)) &&
    (!namespaceSelector || selects(namespaceSelector, lookup(namespace))) &&
    Date.now() < expires
  );
}
