import { PROFILES as OF_PLUGINS } from "../plugins/catalogue.ts";
import type { Profile } from "../sdk/decorator.ts";
import { GUARD } from "./objects/settings.ts";

/** The policies of `kyverno` are the cluster's own objects. Its one plugin compiles them, as no other may. */
export const PROFILES: Readonly<Record<string, Profile>> = {
  ...OF_PLUGINS,
  kyverno: { plugins: [{ name: GUARD, load: () => import("./objects/guard.ts") }] },
};
