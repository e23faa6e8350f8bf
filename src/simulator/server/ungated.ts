// The requests that the API server never sends to Sluice.
import type { ClusterSource } from "../../cluster/api.ts";
import { CONFIGURATION_NAME } from "../../base/names.ts";
import { isApiError } from "../../kube/api-error.ts";
import { objectsAt } from "../../kube/defaults/fields.ts";
import type { KindRef } from "../../kube/objects.ts";
import { CONFIGURATION_KINDS } from "../../registration/configurations.ts";
import { isLifeline } from "../../registration/lifelines.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";

const LEASES = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", resource: "leases" };

export function reachesWebhooks(request: AdmissionRequest, ownNamespace?: string): boolean {
  const { resource, subResource, namespace } = request;
  if (resource.group === "admissionregistration.k8s.io" || (ownNamespace && namespace === ownNamespace)) return false;
  return !isLifeline(resource.group, subResource ? `${resource.resource}/${subResource}` : resource.resource);
}

/**
 * The namespace that the registered webhooks leave out, and that holds Sluice's Service or Lease. A policy's own selector may
 * leave out others, which the config at hand need not do.
 */
export async function findOwnNamespace(source: ClusterSource, leaseName: string): Promise<string | undefined> {
  const get = (kind: KindRef, name: string, namespace?: string) =>
    source
      .get(kind, name, namespace)
      .catch((error: unknown) => (isApiError(error) ? undefined : Promise.reject(error)));
  const registered = await Promise.all(Object.values(CONFIGURATION_KINDS).map((it) => get(it, CONFIGURATION_NAME)));
  const leftOut = objectsAt(registered, "webhooks.namespaceSelector.matchExpressions")
    .filter(({ key, operator }) => key === "kubernetes.io/metadata.name" && operator === "NotIn")
    .flatMap(({ values }) => (Array.isArray(values) && values.length === 1 ? String(values[0]) : []));
  const ofServices = objectsAt(registered, "webhooks.clientConfig.service").map(({ namespace }) => namespace);
  for (const name of new Set(leftOut))
    if (ofServices.includes(name) || (await get(LEASES, leaseName, name))) return name;
  return undefined;
}
