import { definePlugin, rbacReads, Refusal, rulesHeldBy, shape } from "../../../sdk/index.ts";
import type { Cluster, Context, Read, UserInfo } from "../../../sdk/index.ts";
import { users } from "../creator.ts";
import { managementAction } from "../rbac/access.ts";
import { checkFixed, decode, invalid } from "../rbac/checks.ts";
import { heldThroughRbac, holderKey } from "../rbac/holdings.ts";
import { managementKind } from "../rbac/kinds.ts";
import { management, rancherRule } from "../rules.ts";

const named = shape.object({ name: shape.string });
const userShape = shape.object({ metadata: named, username: shape.string, enabled: shape.boolean });
const principals = shape.object({ Items: shape.list(shape.object({ metadata: named })) });
const attributeShape = shape.object({ GroupPrincipals: shape.map(shape.nullable(principals)) });

const userAttributes: Read = { ...managementKind("UserAttribute"), fields: ["GroupPrincipals"] };
const reads = { ...rbacReads, users, userAttributes };
const MANAGE_USERS = Object.freeze(managementAction("manage-users", "users"));

function checkUsernameFree(cluster: Cluster<typeof reads>, username: string | null | undefined): void {
  if (username && cluster.users.byIndex("username", username).length > 0) throw invalid("username", "is already taken");
}

async function groupsOf(cluster: Cluster<typeof reads>, name: string): Promise<string[]> {
  const stored = await cluster.userAttributes.getOrFetch(name);
  const { GroupPrincipals } = decode(attributeShape, stored ?? {}, `the UserAttribute ${name}: `);
  return Object.values(GroupPrincipals ?? {})
    .flatMap((provider) => provider?.Items ?? [])
    .flatMap(({ metadata }) => metadata?.name ?? []);
}

/** Whoever edits a user can take their place, so they must already hold all that the user does. */
async function checkMayManage(context: Context<typeof reads>, caller: UserInfo, name: string): Promise<void> {
  if (await context.can(MANAGE_USERS)) return;
  const { cluster } = context;
  const { rules, dangling } = rulesHeldBy(cluster, { username: name, groups: await groupsOf(cluster, name) });
  if (dangling[0]) {
    const { metadata, roleRef } = dangling[0];
    const cause = `the ClusterRoleBinding ${metadata.name} names the ClusterRole ${roleRef.name}, which does not exist`;
    throw new Refusal(`the rights of the user ${name} are unknown: ${cause}`, 500);
  }
  const lack = context.derive(heldThroughRbac, holderKey(caller)).lack(rules);
  if (lack) throw new Refusal(`the user ${caller.username} may not change or delete ${name}, who has ${lack}`, 400);
}

export default definePlugin({
  rules: [rancherRule(management("users"), "validate", ["CREATE", "UPDATE", "DELETE"], { scope: "Cluster" })],
  reads,
  authorizes: true,
  validate({ operation, object, oldObject, userInfo }, context) {
    if (operation === "CREATE") return checkUsernameFree(context.cluster, decode(userShape, object).username);
    const old = decode(userShape, oldObject, "oldObject");
    const name = old.metadata?.name ?? "";
    const isSelf = name === userInfo.username;
    if (operation === "DELETE") {
      if (isSelf) throw new Refusal(`the user ${name} may not delete themselves`, 400);
    } else {
      const user = decode(userShape, object);
      if (old.username) checkFixed("username", user.username, old.username);
      else checkUsernameFree(context.cluster, user.username);
      if (isSelf && old.enabled !== false && user.enabled === false)
        throw invalid("enabled", "users may not disable themselves");
    }
    return checkMayManage(context, userInfo, name);
  },
});
