// Whether Rancher upgrades an imported RKE2 or K3s cluster.
import { equalJson, Refusal, type shape, type View } from "../../../sdk/index.ts";
import { invalid } from "../common/review.ts";
import { effectiveValue, type Setting } from "../common/settings.ts";
import { annotate } from "../common/stamp.ts";
import type { ManagementCluster, upgradeStrategy } from "./cluster.ts";

const SETTING = "imported-cluster-version-management";
const ANNOTATION = `rancher.io/${SETTING}`;
const SYSTEM_DEFAULT = "system-default";

function importedDriver({ status }: ManagementCluster): "rke2" | "k3s" | undefined {
  return status?.driver === "rke2" || status?.driver === "k3s" ? status.driver : undefined;
}

export function defaultVersionManagement(cluster: ManagementCluster): void {
  if (importedDriver(cluster) && !cluster.metadata?.annotations?.[ANNOTATION])
    annotate(cluster, ANNOTATION, SYSTEM_DEFAULT);
}

async function isManaged(cluster: ManagementCluster, settings: View<Setting>): Promise<boolean> {
  const choice = cluster.metadata?.annotations?.[ANNOTATION];
  const value = choice === SYSTEM_DEFAULT ? effectiveValue(await settings.getOrFetch(SETTING)) : choice;
  if (value === "true" || value === "false") return value === "true";
  if (choice === SYSTEM_DEFAULT) throw new Refusal(`the Setting ${SETTING} must exist, and be true or false`, 500);
  throw invalid(`metadata.annotations[${ANNOTATION}]`, `must be true, false or ${SYSTEM_DEFAULT}`);
}

/** What the cluster asks of upgrades, in a form in which a zero value equals an absent one. */
function upgradePlan({ spec }: ManagementCluster, driver: "rke2" | "k3s"): unknown[] | undefined {
  const config = spec?.[`${driver}Config`];
  if (!config) return undefined;
  const strategy: shape.Infer<typeof upgradeStrategy> =
    (driver === "rke2" ? spec.rke2Config?.rke2upgradeStrategy : spec.k3sConfig?.k3supgradeStrategy) ?? {};
  const { serverConcurrency, workerConcurrency, drainServerNodes, drainWorkerNodes } = strategy;
  return [config.kubernetesVersion, serverConcurrency, workerConcurrency, drainServerNodes, drainWorkerNodes].map(
    (value) => value || null,
  );
}

export async function checkVersionManagement(
  cluster: ManagementCluster,
  old: ManagementCluster | undefined,
  settings: View<Setting>,
  warn: (message: string) => void,
): Promise<void> {
  const driver = importedDriver(cluster);
  if (!driver || (await isManaged(cluster, settings)) || !old) return;
  const plan = upgradePlan(cluster, driver);
  if (plan && !equalJson(plan, upgradePlan(old, driver))) {
    warn(
      `spec.${driver}Config has no effect on cluster ${cluster.metadata?.name} until its version management is enabled`,
    );
  }
}
