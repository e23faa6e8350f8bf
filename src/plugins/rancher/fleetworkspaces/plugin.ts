import {
  definePlugin,
  Refusal,
  shape,
  type AdmissionRequest,
  type StoredObject,
  type UserInfo,
} from "../../../sdk/index.ts";
import { dnsLabelFault } from "../../../sdk/kube.ts";
import { isDryRun, objectsOf, rehearsalOf } from "../common/review.ts";
import { annotate } from "../common/stamp.ts";
import { generateName } from "../generated-name.ts";
import { decode, invalid, referenced, required } from "../rbac/checks.ts";
import { cannotGrant, heldThroughRbac, holderKey } from "../rbac/holdings.ts";
import { management, rancherRule } from "../rules.ts";
import { furnisher } from "./controller.ts";
import {
  ADMIN_ROLE,
  ADOPTED,
  ALL_ON_WORKSPACES,
  ALLOW_EXISTING,
  CREATOR,
  isOpenToWorkspaces,
  RBAC_GROUP,
  reads,
  writes,
  type WorkspaceContext,
} from "./objects.ts";

const WORKSPACES = management("fleetworkspaces");

const workspaceShape = shape.object({ metadata: shape.metadata });

/** Becoming the admin of a namespace that exists must give the caller nothing new. */
async function checkMayAdopt(
  { cluster, derive }: WorkspaceContext,
  user: UserInfo,
  namespace: StoredObject,
): Promise<void> {
  const { metadata } = namespace;
  if (!isOpenToWorkspaces(namespace)) {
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

async function admit({ object, userInfo }: AdmissionRequest, context: WorkspaceContext): Promise<void> {
  const workspace = decode(workspaceShape, object);
  const metadata = workspace.metadata ?? {};
  if (!metadata.name && metadata.generateName) {
    const isTaken = async (name: string) => Boolean(await context.cluster.namespaces.fetch(name));
    metadata.name = await generateName(metadata.generateName, isTaken);
  }
  const name = required("metadata.name", metadata.name);
  const fault = dnsLabelFault(name);
  if (fault) throw invalid("metadata.name", `names a namespace too, so it ${fault}`, 500);
  const existing = await context.cluster.namespaces.fetch(name);
  if (existing) await checkMayAdopt(context, userInfo, existing);
  annotate(workspace, CREATOR, userInfo.username ?? "");
  if (existing) annotate(workspace, ADOPTED, existing.metadata.uid ?? "");
  else delete metadata.annotations?.[ADOPTED];
}

/** The controller grants rights by these annotations, so an update can remove them and no more. */
function keepCreator(request: AdmissionRequest): void {
  const { object, old } = objectsOf(request, workspaceShape);
  const annotations = object.metadata?.annotations ?? {};
  for (const key of [CREATOR, ADOPTED].filter((it) => it in annotations)) {
    const stored = old?.metadata?.annotations?.[key];
    if (stored === undefined) delete annotations[key];
    else annotations[key] = stored;
  }
}

export default definePlugin({
  rules: [
    rancherRule(WORKSPACES, "mutate", ["CREATE", "UPDATE"], { scope: "Cluster" }),
    rancherRule(WORKSPACES, "validate", ["CREATE"], { scope: "Cluster" }),
  ],
  reads,
  writes,
  // Holding what the workspace's own role grants spares Sluice `escalate`, and `bind` on any other role.
  permissions: [
    ALL_ON_WORKSPACES,
    { apiGroups: [RBAC_GROUP], resources: ["clusterroles"], verbs: ["bind"], resourceNames: [ADMIN_ROLE] },
  ],
  controller: furnisher,

  mutate(request, context) {
    if (request.operation === "UPDATE") return keepCreator(request);
    return isDryRun(request) ? undefined : admit(request, context);
  },

  validate: (request, context) => (isDryRun(request) ? admit(rehearsalOf(request), context) : undefined),
});
