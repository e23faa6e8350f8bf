import type { Rule } from "./plugin.ts";
import type { AdmissionRequest } from "./request.ts";

export const covers = (names: readonly string[], name: string) => names.includes(name) || names.includes("*");

export function coversResource(pattern: string, resource: string, subresource: string): boolean {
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
    (covers(rule.apiVersions, version) || rule.takesUnconverted === true) &&
    rule.resources.some((pattern) => coversResource(pattern, resource, request.subResource ?? "")) &&
    covers([rule.scope ?? "*"], isNamespaced(request) ? "Namespaced" : "Cluster")
  );
}

/** Whatever the version and the scope. */
export const ruleCovers = (rule: Rule, group: string, resource: string, operation: string) =>
  covers(rule.operations, operation) &&
  covers(rule.apiGroups, group) &&
  rule.resources.some((pattern) => coversResource(pattern, resource, ""));
