import { definePlugin, isApiError, Refusal, shape } from "../../../sdk/index.ts";
import type { StoredObject, UserInfo, Writer } from "../../../sdk/index.ts";
import { dnsLabelFault } from "../../../kube/names.ts";
import { generateName } from "../generated-name.ts";
import { decode, invalid, referenced, required } from "../rbac/checks.ts";
import { cannotGrant, heldThroughRbac, holderKey } from "../rbac/holdings.ts";
import { management, rancherRule } from "../rules.ts";
import {
  ADMIN_ROLE,
  adminBindingName,
  ALL_ON_WORKSPACES,
  bindingTo,
  MANAGED_BY,
  OWN_ROLE_PREFIX,
  ownBindingName,
  ownRole,
  RBAC_GROUP,
  reads,
  writes,
  type WorkspaceContext,
} from "./objects.ts";
import { sweep } from "./sweep.ts";

const ALLOW_EXISTING = "field.cattle.io/allow-fleetworkspace-creation-for-existing-namespace";

const workspaceShape = shape.object({ metadata: shape.metadata });

/** Resolves to `undefined` if the object exists already, which is left as it is. */
type Create = (writer: Writer, object: StoredObject) => Promise<StoredObject | undefined>;

/** Runs `work`, and on a failure deletes what it made: a namespace left without its binding would refuse every retry. */
async function allOrNothing({ report }: WorkspaceContext, work: (create: Create) => Promise<void>): Promise<void> {
  const made: { writer: Writer; object: StoredObject }[] = [];
  try {
    await work(async (writer, object) => {
      try {
        const stored = await writer.create(object);
        made.unshift({ writer, object });
        return stored;
      } catch (error) {
        if (isApiError(error, 409)) return undefined;
        throw error;
      }
    });
  } catch (error) {
    for (const { writer, object } of made) {
      const { name, namespace } = object.metadata;
      await writer
        .delete(name, namespace)
        .catch(() => report(`${name} is left over from a Fleet workspace that failed`));
    }
    throw error;
  }
}

/** Becoming the admin of a namespace that exists must give the caller nothing new. */
async function checkMayAdopt(
  { cluster, derive }: WorkspaceContext,
  user: UserInfo,
  { metadata }: StoredObject,
): Promise<void> {
  if (metadata.labels?.[MANAGED_BY] !== "rancher" && metadata.annotations?.[ALLOW_EXISTING] !== "true") {
    throw invalid(
      "metadata.name",
      `the namespace ${metadata.name} exists, and is neither Rancher's nor annotated ${ALLOW_EXISTING}: "true"`,
    );
  }
  const admin = await referenced(cluster.clusterRoles, {
    field: "metadata.name",
    noun: "ClusterRole",
    name: ADMIN_ROLE,
    code: 500,
  });
  const lack = derive(heldThroughRbac, holderKey(user, metadata.name)).lack(admin.rules);
  if (lack) throw new Refusal(`in the existing namespace ${metadata.name}, ${cannotGrant(user, lack)}`);
}

async function furnish(context: WorkspaceContext, create: Create, name: string, user: UserInfo): Promise<void> {
  const { cluster, write } = context;
  const existing = await cluster.namespaces.fetch(name);
  const fresh = existing
    ? undefined
    : await create(write.namespaces, { metadata: { name, labels: { [MANAGED_BY]: "rancher" } } });
  const namespace = existing ?? fresh ?? (await cluster.namespaces.fetch(name));
  if (!namespace) throw new Refusal(`the namespace ${name} came and went during this request: try again`, 409);
  if (!fresh) await checkMayAdopt(context, user, namespace);

  const username = user.username ?? "";
  const adminBinding = {
    metadata: { name: adminBindingName(name), namespace: name },
    ...bindingTo(ADMIN_ROLE, username),
  };
  const bound = await create(write.roleBindings, adminBinding);
  await create(write.clusterRoles, ownRole(namespace, bound ? "binding" : "role"));
  await create(write.clusterRoleBindings, {
    metadata: { name: ownBindingName(name) },
    ...bindingTo(OWN_ROLE_PREFIX + name, username),
  });
}

export default definePlugin({
  // A second call would take the namespace of the first for one that existed before.
  rules: [
    rancherRule(management("fleetworkspaces"), "mutate", ["CREATE"], { scope: "Cluster", reinvocationPolicy: "Never" }),
  ],
  reads,
  writes,
  // Holding what the workspace's own role grants spares Sluice `escalate`, and `bind` on any other role.
  permissions: [
    ALL_ON_WORKSPACES,
    { apiGroups: [RBAC_GROUP], resources: ["clusterroles"], verbs: ["bind"], resourceNames: [ADMIN_ROLE] },
  ],
  async mutate({ object, userInfo, dryRun }, context) {
    if (dryRun) return;
    const metadata = decode(workspaceShape, object).metadata ?? {};
    if (!metadata.name && metadata.generateName) {
      const isTaken = async (name: string) => Boolean(await context.cluster.namespaces.fetch(name));
      metadata.name = await generateName(metadata.generateName, isTaken);
    }
    const name = required("metadata.name", metadata.name);
    const fault = dnsLabelFault(name);
    if (fault) throw invalid("metadata.name", `names a namespace too, so it ${fault}`, 500);
    await allOrNothing(context, (create) => furnish(context, create, name, userInfo));
  },
  controller: sweep,
});
