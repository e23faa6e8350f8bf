import type { BuiltIn, Profile } from "../sdk/decorator.ts";
import { gardener } from "./gardener/profile.ts";
import { kubermaticOsm } from "./kubermatic/profile.ts";
import { openshift } from "./openshift/profile.ts";
import { rancher, rancherDownstream } from "./rancher/profile.ts";

/** Built-in plugins run in this order, whatever the config's. */
export const PROFILES: Readonly<Record<string, Profile>> = {
  rancher,
  "rancher-downstream": rancherDownstream,
  "kubermatic-osm": kubermaticOsm,
  gardener,
  // Last, as its quota plugin should reserve only for what every other rule has admitted.
  openshift,
};

/** Built-in plugins that no profile holds. They run after the profiles'. */
export const STANDALONE: readonly BuiltIn[] = [
  { name: "pod-security", load: () => import("./pod-security/plugin.ts") },
];
