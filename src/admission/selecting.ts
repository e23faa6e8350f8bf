import type { StoredObject } from "../kube/objects.ts";
import { matchesSelector } from "../kube/selectors.ts";
import type { Rule } from "../sdk/plugin.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { isNamespaceObject } from "./rules.ts";

export type NamespaceLookup = (name: string) => StoredObject | undefined;

function selectsNamespace({ namespaceSelector }: Rule, request: AdmissionRequest, lookup: NamespaceLookup): boolean {
  if (!namespaceSelector) return true;
  const namespace = isNamespaceObject(request)
    ? (request.object ?? request.oldObject)
    : request.namespace && lookup(request.namespace);
  // A cluster-scoped object is always selected. So is one in an unknown namespace: a miss must not skip a rule.
  if (!namespace) return true;
  const name = namespace.metadata?.name ?? "";
  return matchesSelector(namespaceSelector, { ...namespace.metadata?.labels, "kubernetes.io/metadata.name": name });
}

export function selectsObject({ objectSelector }: Rule, { object, oldObject }: AdmissionRequest): boolean {
  if (
    !objectSelector ||
    Object.values(objectSelector).every((terms: object | null) => Object.keys(terms ?? {}).length === 0)
  ) {
    return true;
  }
  return [object, oldObject].some((it) => it?.metadata && matchesSelector(objectSelector, it.metadata.labels));
}

/** The API server's test of a rule's selectors, for requests that did not come through the rule's own webhook. */
export function ruleSelects(rule: Rule, request: AdmissionRequest, lookup: NamespaceLookup): boolean {
  return selectsObject(rule, request) && selectsNamespace(rule, request, lookup);
}
