import type { Rule } from "../sdk/plugin.ts";
import type { AdmissionRequest } from "../sdk/request.ts";

const covers = (names: readonly string[], name: string) => names.includes(name) || names.includes("*");

function coversResource(pattern: string, resource: string, subresource: string): boolean {
  const [parent, child = ""] = pattern.split("/", 2);
  return (parent === "*" || parent === resource) && (child === "*" || child === subresource);
}

export const isNamespaceObject = ({ resource }: AdmissionRequest) =>
  resource.resource === "namespaces" && resource.group === "";

/** A Namespace carries its own name as the request's namespace, but is cluster-scoped. */
export const isNamespaced = (request: AdmissionRequest) => Boolean(request.namespace) && !isNamespaceObject(request);

/** The API server's test of a rule, without the selectors. */
export function ruleMatches(rule: Rule, request: AdmissionRequest): boolean {
  const { group, version, resource } = request.resource;
  return (
    covers(rule.operations, request.operation) &&
    covers(rule.apiGroups, group) &&
    covers(rule.apiVersions, version) &&
    rule.resources.some((pattern) => coversResource(pattern, resource, request.subResource ?? "")) &&
    covers([rule.scope ?? "*"], isNamespaced(request) ? "Namespaced" : "Cluster")
  );
}

/** Whatever the version and the scope. */
export const ruleCovers = (rule: Rule, group: string, resource: string, operation: string) =>
  covers(rule.operations, operation) &&
  covers(rule.apiGroups, group) &&
  rule.resources.some((pattern) => coversResource(pattern, resource, ""));

const share = (left: readonly string[], right: readonly string[]) =>
  left.includes("*") || left.some((name) => covers(right, name));

/** Whether one request might match both. It errs towards yes. */
export function rulesOverlap(left: Rule, right: Rule): boolean {
  const parents = ({ resources }: Rule) => resources.map((pattern) => pattern.split("/")[0] ?? "");
  return (
    share(left.operations, right.operations) &&
    share(left.apiGroups, right.apiGroups) &&
    share(parents(left), parents(right))
  );
}
