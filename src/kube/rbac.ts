import type { StoredObject, UserInfo } from "./objects.ts";
import { object, strings } from "./shape.ts";

type Names = readonly string[] | null;

export interface PolicyRule {
  readonly verbs?: Names;
  readonly apiGroups?: Names;
  readonly resources?: Names;
  readonly resourceNames?: Names;
  readonly nonResourceURLs?: Names;
}

export const policyRuleShape = object({
  verbs: strings,
  apiGroups: strings,
  resources: strings,
  resourceNames: strings,
  nonResourceURLs: strings,
});

export interface Subject {
  readonly kind: string;
  readonly apiGroup?: string;
  readonly name: string;
  readonly namespace?: string;
}

/** A Role or a ClusterRole. */
export interface Role extends StoredObject {
  rules?: PolicyRule[] | null;
}

/** A RoleBinding or a ClusterRoleBinding. */
export interface RoleBinding extends StoredObject {
  subjects?: Subject[] | null;
  roleRef: { apiGroup?: string; kind: string; name: string };
}

/** Something that a user may or may not do, as in a SubjectAccessReview. */
export interface Action {
  readonly verb: string;
  /** Absent for the core group. */
  readonly group?: string;
  readonly version?: string;
  readonly resource: string;
  readonly subresource?: string;
  /** Absent for the whole cluster. */
  readonly namespace?: string;
  readonly name?: string;
  /** A URL path such as `/metrics`, in place of a resource, which is then empty. */
  readonly path?: string;
  /** What a list or watch is narrowed by. RBAC ignores these, but other authorizers may not. */
  readonly fieldSelector?: { readonly rawSelector: string };
  readonly labelSelector?: { readonly rawSelector: string };
}

/** Its members may do everything, whatever is bound to them. */
export const MASTERS_GROUP = "system:masters";

export const serviceAccountUsername = (namespace: string, name: string) => `system:serviceaccount:${namespace}:${name}`;

const namesOrWildcard = (names: Names | undefined, name: string) =>
  names?.some((it) => it === name || it === "*") ?? false;

const coversPath = ({ nonResourceURLs }: PolicyRule, path: string) =>
  nonResourceURLs?.some((it) => it === path || (it.endsWith("*") && path.startsWith(it.replace(/\*+$/, "")))) ?? false;

export function ruleAllows(
  rule: PolicyRule,
  { verb, group = "", resource, subresource, name = "", path }: Action,
): boolean {
  if (path !== undefined) return namesOrWildcard(rule.verbs, verb) && coversPath(rule, path);
  return (
    namesOrWildcard(rule.verbs, verb) &&
    namesOrWildcard(rule.apiGroups, group) &&
    (subresource
      ? namesOrWildcard(rule.resources, `${resource}/${subresource}`) ||
        (rule.resources?.includes(`*/${subresource}`) ?? false)
      : namesOrWildcard(rule.resources, resource)) &&
    (!rule.resourceNames?.length || rule.resourceNames.includes(name))
  );
}

const userKey = (name: string) => `user:${name}`;
const groupKey = (name: string) => `group:${name}`;

/** One key for each subject of a binding. A user is bound when `identityKeys` shares a key with these. */
export function subjectKeys({ subjects, metadata }: RoleBinding): string[] {
  return (subjects ?? []).flatMap(({ kind, name, namespace }) => {
    if (kind === "User") return userKey(name);
    if (kind === "Group") return groupKey(name);
    const home = namespace || metadata.namespace;
    return kind === "ServiceAccount" && home ? userKey(serviceAccountUsername(home, name)) : [];
  });
}

export function identityKeys({ username, groups }: UserInfo): string[] {
  return [userKey(username ?? ""), ...(groups ?? []).map(groupKey)];
}
