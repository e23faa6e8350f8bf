import type { BuiltIn, Profile } from "../admission/decorator.ts";
import { openshift } from "./openshift/profile.ts";

/** Built-in plugins run in this order, whatever the config's. */
export const PROFILES: Readonly<Record<string, Profile>> = {
  openshift,
};

/** Built-in plugins that no profile holds. They run after the profiles'. */
export const STANDALONE: readonly BuiltIn[] = [];
