import type { StoredObject } from "../kube/objects.ts";
import { termsOf } from "../kube/selector-cells.ts";
import { matchesSelector, type LabelSelector } from "../kube/selectors.ts";
import type { Rule } from "../sdk/plugin.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { isNamespaceObject } from "./rules.ts";

export type NamespaceLookup = (name: string) => StoredObject | undefined;

export const NAME_LABEL = "kubernetes.io/metadata.name";

/** `undefined` if that takes other labels. */
function selectsByName(selector: LabelSelector, name: string): boolean | undefined {
  const terms = termsOf(selector);
  const matchExpressions = terms.filter(({ key }) => key === NAME_LABEL);
  if (!matchesSelector({ matchExpressions }, { [NAME_LABEL]: name })) return false;
  return matchExpressions.length === terms.length || undefined;
}

/** `undefined` for a cluster-scoped object, and where it takes the labels of a namespace that is not known. */
export function selectsNamespaceOf(
  selector: LabelSelector,
  request: AdmissionRequest,
  lookup: NamespaceLookup,
): boolean | undefined {
  const namespace = isNamespaceObject(request)
    ? (request.object ?? request.oldObject)
    : request.namespace && lookup(request.namespace);
  if (!namespace) return request.namespace ? selectsByName(selector, request.namespace) : undefined;
  const name = namespace.metadata?.name ?? "";
  return matchesSelector(selector, { ...namespace.metadata?.labels, [NAME_LABEL]: name });
}

/** A cluster-scoped object is always selected. So is one in an unknown namespace: a miss must not skip a rule. */
const selectsNamespace = ({ namespaceSelector }: Rule, request: AdmissionRequest, lookup: NamespaceLookup) =>
  !namespaceSelector || (selectsNamespaceOf(namespaceSelector, request, lookup) ?? true);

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
