// What OpenShift's plugins expect of a cluster, and only OpenShift has.
import { readObjects } from "../documents/objects.ts";
import type { LoadedConfig } from "../plan/config/load.ts";
import { packagePath, type Manifest } from "./common.ts";

export const SCC_PLUGIN = "security.openshift.io/SecurityContextConstraint";

export const isCrd = ({ kind }: Manifest) => kind === "CustomResourceDefinition";

export function needsOpenshiftDefaults({ config, spec }: LoadedConfig): boolean {
  return config.profiles.includes("openshift") || spec.policies.some(({ name }) => name === SCC_PLUGIN);
}

/** CRDs first. */
export async function openshiftDefaults(): Promise<Manifest[]> {
  const { objects, faults } = await readObjects(packagePath("deploy", "openshift"));
  if (faults[0]) throw faults[0];
  const manifests = objects.map(({ value }) => value as unknown as Manifest);
  return [...manifests.filter(isCrd), ...manifests.filter((manifest) => !isCrd(manifest))];
}
