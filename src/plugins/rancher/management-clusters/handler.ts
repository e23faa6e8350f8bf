// The part of the plugin that is the same in Rancher's own cluster and downstream.
import type { AdmissionRequest, Context } from "../../../sdk/index.ts";
import { checkClusterDeletion } from "../common/clusters.ts";
import { invalid, isDryRun, objectsOf, onlyDropsFinalizers, rehearsalOf } from "../common/review.ts";
import { checkScheduling, features } from "../common/scheduling.ts";
import { templates } from "../common/template.ts";
import { management, MANAGEMENT_GROUP, rancherRule } from "../rules.ts";
import { clusterShape, type ManagementCluster } from "./cluster.ts";
import { applyTemplate, checkTemplate } from "./rke1-pod-security.ts";
import { defaultVersionManagement } from "./version-management.ts";

export const reads = { templates, features };

type ClusterContext = Context<typeof reads>;

export const rules = [
  rancherRule(management("clusters"), "mutate", ["CREATE", "UPDATE"], { scope: "Cluster" }),
  rancherRule(management("clusters"), "validate", ["CREATE", "UPDATE", "DELETE"], {
    scope: "Cluster",
    failurePolicy: "Ignore",
  }),
];

async function edit(request: AdmissionRequest, context: ClusterContext): Promise<AdmissionRequest> {
  const { object, old } = objectsOf(request, clusterShape);
  await applyTemplate(object, old, context.cluster.templates);
  defaultVersionManagement(object);
  return request;
}

export async function mutate(request: AdmissionRequest, context: ClusterContext): Promise<void> {
  if (!isDryRun(request) && !onlyDropsFinalizers(request)) await edit(request, context);
}

async function checkWorkspace(cluster: ManagementCluster, old: ManagementCluster | undefined, { can }: ClusterContext) {
  const field = "spec.fleetWorkspaceName";
  const name = cluster.spec?.fleetWorkspaceName ?? "";
  if (name === (old?.spec?.fleetWorkspaceName ?? "")) return;
  if (!name) throw invalid(field, "may not be emptied once it is set");
  if (
    !(await can({ verb: "fleetaddcluster", group: MANAGEMENT_GROUP, version: "v3", resource: "fleetworkspaces", name }))
  ) {
    throw invalid(field, `needs the verb fleetaddcluster on the Fleet workspace ${name}`, 401);
  }
}

type ClusterCheck = (cluster: ManagementCluster, old: ManagementCluster | undefined) => Promise<void>;

/** `ownChecks` need Users and Settings, which only Rancher's own cluster has. */
export async function validate(
  request: AdmissionRequest,
  context: ClusterContext,
  ownChecks?: { creator: ClusterCheck; versionManagement: ClusterCheck },
): Promise<void> {
  if (request.operation === "DELETE") return checkClusterDeletion(request);
  if (onlyDropsFinalizers(request)) return;
  const { object, old } = objectsOf(
    isDryRun(request) ? await edit(rehearsalOf(request), context) : request,
    clusterShape,
  );
  await checkWorkspace(object, old, context);
  await ownChecks?.creator(object, old);
  await checkScheduling(object, old, context.cluster.features);
  await checkTemplate(object, old, context.cluster.templates);
  await ownChecks?.versionManagement(object, old);
}
