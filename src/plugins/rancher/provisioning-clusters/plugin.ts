import { definePlugin, type AdmissionRequest } from "../../../sdk/index.ts";
import { checkClusterDeletion } from "../common/clusters.ts";
import { check, isDryRun, objectsOf, onlyDropsFinalizers, rehearsalOf } from "../common/review.ts";
import { checkScheduling } from "../common/scheduling.ts";
import { checkStamp, stampCreator } from "../common/stamp.ts";
import { rancherRule } from "../rules.ts";
import {
  clusterShape,
  managedConfigOf,
  reads,
  writes,
  type ProvisioningCluster,
  type ProvisioningContext,
} from "./cluster.ts";
import { admissionSecrets } from "./controller.ts";
import { checkBackupCredential, checkCredentialAccess } from "./credentials.ts";
import { checkDataDirectories } from "./data-directories.ts";
import { applyTemplate, checkTemplate } from "./pod-security.ts";
import {
  checkAgents,
  checkAuthEndpoint,
  checkNoProxy,
  checkPoolNames,
  checkRkeConfigKept,
  nameFault,
} from "./spec-checks.ts";

const CLUSTERS = { group: "provisioning.cattle.io", version: "v1", resource: "clusters" };
const ALLOW_SCHEMA_DROP = "provisioning.cattle.io/allow-dynamic-schema-drop";

/** A client that does not know the field would drop it, and so replace the pool's machines. */
function restoreSchemas(cluster: ProvisioningCluster, old: ProvisioningCluster): void {
  if (cluster.metadata?.annotations?.[ALLOW_SCHEMA_DROP] === "true") return;
  const schemas = new Map(old.spec?.rkeConfig?.machinePools?.map((pool) => [pool.name ?? "", pool.dynamicSchemaSpec]));
  for (const pool of managedConfigOf(cluster)?.machinePools ?? []) {
    const schema = schemas.get(pool.name ?? "");
    if (schema) pool.dynamicSchemaSpec ||= schema;
  }
}

async function edit(request: AdmissionRequest, context: ProvisioningContext): Promise<AdmissionRequest> {
  const { object, old } = objectsOf(request, clusterShape);
  if (old) restoreSchemas(object, old);
  else stampCreator(object, request);
  await applyTemplate(object, context);
  return request;
}

export default definePlugin({
  rules: [
    rancherRule(CLUSTERS, "mutate", ["CREATE", "UPDATE"], { scope: "Namespaced" }),
    rancherRule(CLUSTERS, "validate", ["CREATE", "UPDATE", "DELETE"], { scope: "Namespaced" }),
  ],
  reads,
  writes,
  authorizes: true,
  controller: admissionSecrets,

  async mutate(request, context) {
    if (!isDryRun(request) && !onlyDropsFinalizers(request)) await edit(request, context);
  },

  async validate(request, context) {
    if (request.operation === "DELETE") return checkClusterDeletion(request);
    if (onlyDropsFinalizers(request)) return;
    const { object, old } = objectsOf(
      isDryRun(request) ? await edit(rehearsalOf(request), context) : request,
      clusterShape,
    );
    const namespace = request.namespace ?? "";
    if (old) {
      checkRkeConfigKept(object, old);
    } else {
      check(
        "metadata.name",
        await nameFault(object.metadata?.name ?? "", namespace, context.cluster.managementClusters),
        422,
      );
      checkPoolNames(object);
    }
    checkStamp(object, old, request);
    checkAuthEndpoint(object);
    checkAgents(object);
    await checkCredentialAccess(object, old, namespace, context);
    checkNoProxy(object, old);
    checkDataDirectories(object, old);
    await checkScheduling(object, old, context.cluster.features);
    await checkBackupCredential(object, old, namespace, context);
    await checkTemplate(object, context);
  },
});
