import type { Operation } from "../sdk/request.ts";
import type { WebhookRule } from "./configurations.ts";

/** Whether the pattern matches all that `resource` does, which may be a pattern too. */
function coversResource(pattern: string, resource: string): boolean {
  const [wanted, wantedSub = ""] = pattern.split("/");
  const [name, sub = ""] = resource.split("/");
  return (wanted === "*" || wanted === name) && (wantedSub === "*" || wantedSub === sub);
}

const lists = (names: readonly string[], name: string) => names.includes("*") || names.includes(name);

export interface Traffic {
  readonly group: string;
  readonly resource: string;
  readonly scope: "Cluster" | "Namespaced";
  /** Any, if absent. */
  readonly operation?: Operation;
}

/** Versions play no part, as the API server converts between them. */
export function canMatch(rule: WebhookRule, { group, resource, scope, operation }: Traffic): boolean {
  return (
    lists(rule.apiGroups, group) &&
    rule.resources.some((pattern) => coversResource(pattern, resource)) &&
    lists([rule.scope ?? "*"], scope) &&
    (operation === undefined || lists(rule.operations, operation))
  );
}

const wildcardAlone = <T extends string>(names: readonly T[]) =>
  names.includes("*" as T) ? ["*" as T] : [...new Set(names)];

/** As the API server stores it. It refuses a wildcard beside a name that the wildcard covers. */
export function normalizeRule({ apiGroups, apiVersions, resources, operations, scope }: WebhookRule): WebhookRule {
  const distinct = [...new Set(resources)];
  return {
    apiGroups: wildcardAlone(apiGroups),
    apiVersions: wildcardAlone(apiVersions),
    operations: wildcardAlone(operations),
    resources: distinct.filter((name) => !distinct.some((other) => other !== name && coversResource(other, name))),
    scope: scope ?? "*",
  };
}
