import { Refusal, type LiveView } from "../../../sdk/index.ts";
import { LOCAL_CLUSTER } from "../common/clusters.ts";
import { invalid } from "../common/review.ts";
import { agentFaults } from "./agents.ts";
import type { ProvisioningCluster } from "./cluster.ts";

const MAX_NAME_BYTES = 63;

/** `c-` and five characters is how Rancher names a management cluster, and such a name adopts that cluster. */
export async function nameFault(
  name: string,
  namespace: string,
  managementClusters: LiveView,
): Promise<string | undefined> {
  if (name === LOCAL_CLUSTER)
    return namespace === "fleet-local" ? undefined : "may be local only in the namespace fleet-local";
  if (/^c-[a-z0-9]{5}$/.test(name)) {
    return (await managementClusters.fetch(name))
      ? undefined
      : `${name} is reserved for the management cluster of that name, which does not exist`;
  }
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES && /^[^-][-a-z0-9]+$/u.test(name)) return undefined;
  return `must be 2 to ${MAX_NAME_BYTES} lower-case letters, digits and "-", and not begin with "-"`;
}

export function checkPoolNames({ spec }: ProvisioningCluster): void {
  const at =
    spec?.rkeConfig?.machinePools?.findIndex(({ name }) => Buffer.byteLength(name ?? "") > MAX_NAME_BYTES) ?? -1;
  if (at >= 0)
    throw invalid(`spec.rkeConfig.machinePools[${at}].name`, `must have at most ${MAX_NAME_BYTES} bytes`, 422);
}

export function checkRkeConfigKept({ spec }: ProvisioningCluster, old: ProvisioningCluster): void {
  if (old.spec?.rkeConfig && !spec?.rkeConfig) throw invalid("spec.rkeConfig", "may not be removed");
  if (!old.spec?.rkeConfig && spec?.rkeConfig && old.metadata?.name !== LOCAL_CLUSTER) {
    throw invalid("spec.rkeConfig", "may not be added to a cluster that exists");
  }
}

export function checkAuthEndpoint({ spec }: ProvisioningCluster): void {
  const { enabled, caCerts, fqdn } = spec?.localClusterAuthEndpoint ?? {};
  if (spec?.rkeConfig && enabled && caCerts && !fqdn)
    throw invalid("spec.localClusterAuthEndpoint.fqdn", "is required with caCerts", 422);
}

export function checkAgents({ spec }: ProvisioningCluster): void {
  for (const agent of ["clusterAgentDeploymentCustomization", "fleetAgentDeploymentCustomization"] as const) {
    const faults = agentFaults(spec?.[agent], `spec.${agent}`);
    if (faults.length > 0)
      throw new Refusal(faults.map(({ field, message }) => `${field}: ${message}`).join("; "), 422);
  }
}

const hasSpacedNoProxy = (cluster: ProvisioningCluster | undefined) =>
  cluster?.spec?.agentEnvVars?.find(({ name }) => name?.toLowerCase() === "no_proxy")?.value?.includes(" ");

export function checkNoProxy(cluster: ProvisioningCluster, old: ProvisioningCluster | undefined): void {
  if (hasSpacedNoProxy(cluster) && !hasSpacedNoProxy(old)) {
    throw invalid("spec.agentEnvVars", "NO_PROXY must be a list joined by commas, without spaces");
  }
}
