// The escalation test that global roles and their bindings share: each part of a role has its own source of rights.
import { rbacReads, type Cluster, type Context, type PolicyRule, type UserInfo } from "../../../sdk/index.ts";
import { MANAGEMENT_GROUP } from "../rules.ts";
import { managementAction } from "./access.ts";
import { refuseAll } from "./checks.ts";
import { flatten, flattenStored } from "./flatten.ts";
import { cannotGrant, heldThroughRbac, holderKey, Holdings, parseHolder } from "./holdings.ts";
import { globalBindings, globalRoles, roleTemplates, type GlobalRole } from "./kinds.ts";
import { callerKeys } from "./subjects.ts";

export const globalReads = { ...rbacReads, roleTemplates, globalRoles, globalBindings };

export type GlobalContext = Context<typeof globalReads>;

export const FLEET_FIELD = "inheritedFleetWorkspacePermissions";

function workspaceRules(role: GlobalRole): PolicyRule[] {
  const verbs = role[FLEET_FIELD]?.workspaceVerbs;
  return verbs ? [{ apiGroups: [MANAGEMENT_GROUP], resources: ["fleetworkspaces"], verbs }] : [];
}

function heldThroughGlobalRoles(cluster: Cluster<typeof globalReads>, key: string) {
  const bindings = callerKeys(parseHolder(key), "").flatMap((caller) =>
    cluster.globalBindings.byIndex("holder", caller),
  );
  const names = new Set(bindings.map(({ globalRoleName }) => globalRoleName ?? ""));
  const roles = [...names].flatMap((name) => cluster.globalRoles.get(name) ?? []);
  const inherited = roles
    .map((role) => (role.inheritedClusterRoles ?? []).map((name) => flattenStored(cluster, name)))
    .filter((templates) => templates.every((rules) => rules !== undefined));
  return {
    inClusters: new Holdings(inherited.flat(2)),
    inWorkspaces: new Holdings(roles.flatMap((role) => role[FLEET_FIELD]?.resourceRules ?? [])),
    onWorkspaces: new Holdings(roles.flatMap(workspaceRules)),
  };
}

interface Grant {
  readonly user: UserInfo;
  readonly role: GlobalRole;
  /** The verb on this global role that lifts the test. */
  readonly excuse: "escalate" | "bind";
  /** The field to blame, and the code, for an inherited template that does not flatten. */
  readonly broken: { field: string; code: number };
}

export async function checkGlobalGrant(context: GlobalContext, { user, role, excuse, broken }: Grant): Promise<void> {
  const held = context.derive(heldThroughGlobalRoles, holderKey(user));
  const rbac = (namespace?: string) => context.derive(heldThroughRbac, holderKey(user, namespace));
  const faults: string[] = [];
  const note = (field: string, lack: string | undefined) => lack && faults.push(`${field}: ${cannotGrant(user, lack)}`);

  for (const name of new Set(role.inheritedClusterRoles)) {
    note(`inheritedClusterRoles[${name}]`, held.inClusters.lack(await flatten(context, name, broken)));
  }
  note("rules", rbac().lack(role.rules));
  note(`${FLEET_FIELD}.resourceRules`, held.inWorkspaces.lack(role[FLEET_FIELD]?.resourceRules));
  note(`${FLEET_FIELD}.workspaceVerbs`, held.onWorkspaces.lack(workspaceRules(role)));
  for (const [namespace, rules] of Object.entries(role.namespacedRules ?? {})) {
    // What is held everywhere needs no look at the namespace.
    note(`namespacedRules.${namespace}`, rbac().lack(rules) && rbac(namespace).lack(rules));
  }
  if (faults.length === 0) return;
  if (!(await context.can(managementAction(excuse, "globalroles", role.metadata?.name ?? "")))) refuseAll(faults, 403);
}
