// What the two kinds of cluster have in common.
import { Refusal, type AdmissionRequest, type KindRef } from "../../../sdk/index.ts";
import { MANAGEMENT_API_VERSION } from "../rules.ts";
import { deletedName } from "./review.ts";

/** The cluster that Rancher itself runs in. */
export const LOCAL_CLUSTER = "local";

export const MANAGEMENT_CLUSTERS: KindRef = {
  apiVersion: MANAGEMENT_API_VERSION,
  kind: "Cluster",
  resource: "clusters",
};

export const PROVISIONING_CLUSTERS: KindRef = { ...MANAGEMENT_CLUSTERS, apiVersion: "provisioning.cattle.io/v1" };

export function checkClusterDeletion(request: AdmissionRequest): void {
  if (deletedName(request) === LOCAL_CLUSTER)
    throw new Refusal("the local cluster runs Rancher, and may not be deleted", 400);
}

/** For a message: the first few names, and how many more there are. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, 5);
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}
