import { namespaces, rbacReads, rulesHeldBy, type RbacCluster } from "../../sdk/common-reads.ts";
import type { UserInfo } from "../../kube/objects.ts";
import { MASTERS_GROUP, ruleAllows } from "../../kube/rbac.ts";
import type { AccessFlags } from "./flags.ts";
import { printJson, printTable } from "./output.ts";
import { checkRbacObjects } from "./rbac-objects.ts";
import { readCluster } from "./read-cluster.ts";

export interface NamespacesFlags extends AccessFlags {
  readonly as: string;
  readonly asGroup?: readonly string[];
}

/** With the groups that the API server adds for `kubectl --as`. */
function impersonated(username: string, given: readonly string[]): UserInfo {
  const groups = new Set(given);
  const home = /^system:serviceaccount:([^:]+):[^:]+$/.exec(username)?.[1];
  if (home && groups.size === 0) groups.add("system:serviceaccounts").add(`system:serviceaccounts:${home}`);
  if (username === "system:anonymous") groups.add("system:unauthenticated");
  else if (!groups.has("system:unauthenticated")) groups.add("system:authenticated");
  return { username, groups: [...groups] };
}

/** As with OpenShift's projects, to see a namespace is to be allowed to get it. */
function maySee(cluster: RbacCluster, user: UserInfo, name: string): boolean {
  if (user.groups?.includes(MASTERS_GROUP)) return true;
  const action = { verb: "get", resource: "namespaces", name };
  return rulesHeldBy(cluster, user, name).rules.some((rule) => ruleAllows(rule, action));
}

export function runNamespaces(flags: NamespacesFlags): Promise<void> {
  const user = impersonated(flags.as, flags.asGroup ?? []);
  return readCluster(flags, { ...rbacReads, namespaces }, (cluster) => {
    checkRbacObjects(cluster);
    const all = cluster.namespaces.list().map(({ metadata }) => metadata.name);
    const seen = all.filter((name) => maySee(cluster, user, name));
    if (flags.output === "json") return printJson({ user, namespaces: seen });
    printTable(
      ["NAME"],
      seen.map((name) => [name]),
    );
  });
}
