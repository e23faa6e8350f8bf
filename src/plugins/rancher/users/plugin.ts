import { definePlugin, rbacReads, Refusal, rulesHeldBy, shape } from "../../../sdk/index.ts";
import type { AdmissionRequest, Cluster, Context, Read, Site, UserInfo } from "../../../sdk/index.ts";
import { Reservations, type ReservationReads, type ReservationWrites } from "../../reservations.ts";
import { users, type User } from "../creator.ts";
import { managementAction } from "../rbac/access.ts";
import { checkFixed, decode, invalid } from "../rbac/checks.ts";
import { heldThroughRbac, holderKey } from "../rbac/holdings.ts";
import { managementKind } from "../rbac/kinds.ts";
import { management, PASSWORDS_NAMESPACE, rancherRule } from "../rules.ts";
import { isBcrypt } from "../secrets/hash-forms.ts";

const named = shape.object({ name: shape.string });
const userShape = shape.object({
  metadata: named,
  username: shape.string,
  enabled: shape.boolean,
  password: shape.string,
  principalIds: shape.strings,
});
const principals = shape.object({ Items: shape.list(shape.object({ metadata: named })) });
const attributeShape = shape.object({ GroupPrincipals: shape.map(shape.nullable(principals)) });

const userAttributes: Read = { ...managementKind("UserAttribute"), fields: ["GroupPrincipals"] };
const reads = {
  ...rbacReads,
  holders: { ...users, verbs: ["get", "list"] } as Read<User>,
  userAttributes,
};
const MANAGE_USERS = Object.freeze(managementAction("manage-users", "users"));

const LOCAL_PRINCIPAL = "local://";

type Reads = typeof reads & ReservationReads;
type UserContext = Context<Reads, ReservationWrites>;
type UserFields = shape.Infer<typeof userShape>;

const taken = () => invalid("username", "is already taken");

async function claimUsername(
  usernames: Reservations<User>,
  { object }: AdmissionRequest,
  context: UserContext,
  username: string,
): Promise<void> {
  const isFree =
    (await usernames.take(context, username, object)) &&
    (await context.cluster.holders.fetchList()).every((other) => other.username !== username);
  if (!isFree) throw taken();
}

/** Whoever logs in as a principal becomes the User that lists it, and a User has the rights bound to its principals. */
async function checkPrincipals({ cluster, can }: UserContext, user: UserFields, old?: UserFields): Promise<void> {
  const name = user.metadata?.name ?? "";
  for (const id of new Set(user.principalIds)) {
    if (id === LOCAL_PRINCIPAL + name || old?.principalIds?.includes(id)) continue;
    const isAnothers =
      id.startsWith(LOCAL_PRINCIPAL) ||
      cluster.holders.byIndex("principal", id).some(({ metadata }) => metadata.name !== name);
    if (isAnothers) throw invalid("principalIds", `${id} is another user's identity`);
    if (old && !(await can(MANAGE_USERS))) throw invalid("principalIds", `to add ${id} needs the verb manage-users`);
  }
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

async function checkWrite(
  usernames: Reservations<User>,
  request: AdmissionRequest,
  context: UserContext,
  old?: UserFields,
): Promise<void> {
  const user = decode(userShape, request.object);
  const newUsername = old?.username ? undefined : user.username;
  if (old?.username) checkFixed("username", user.username, old.username);
  if (newUsername && context.cluster.holders.byIndex("username", newUsername).length > 0) throw taken();
  if (user.password && user.password !== old?.password && !isBcrypt(user.password)) {
    throw invalid("password", `must be a bcrypt hash. Put a password in a Secret in ${PASSWORDS_NAMESPACE}`);
  }
  await checkPrincipals(context, user, old);
  if (old) {
    const name = old.metadata?.name ?? "";
    if (name === request.userInfo.username && old.enabled !== false && user.enabled === false) {
      throw invalid("enabled", "users may not disable themselves");
    }
    await checkMayManage(context, request.userInfo, name);
  }
  // Last, so that a request refused above holds up no other.
  if (newUsername) await claimUsername(usernames, request, context, newUsername);
}

export default (config: unknown, site: Site) => {
  if (config !== undefined) throw new Error("it takes no config");
  const usernames = new Reservations<User>(site, "username", ({ username }) => username ?? "");
  return definePlugin<Reads, ReservationWrites>({
    rules: [rancherRule(management("users"), "validate", ["CREATE", "UPDATE", "DELETE"], { scope: "Cluster" })],
    reads: { ...reads, ...usernames.reads },
    writes: usernames.writes,
    authorizes: true,
    controller: usernames.controller(),
    validate(request, context) {
      const { operation, oldObject, userInfo } = request;
      if (operation === "CREATE") return checkWrite(usernames, request, context);
      const old = decode(userShape, oldObject, "oldObject");
      if (operation === "UPDATE") return checkWrite(usernames, request, context, old);
      const name = old.metadata?.name ?? "";
      if (name === userInfo.username) throw new Refusal(`the user ${name} may not delete themselves`, 400);
      return checkMayManage(context, userInfo, name);
    },
  });
};
