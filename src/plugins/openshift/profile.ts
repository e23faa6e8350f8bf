import type { Profile } from "../../admission/decorator.ts";
import { imagePlugins } from "./image/plugins.ts";
import { quotaPlugins } from "./quota/plugins.ts";
import { validatorPlugins } from "./validators/plugins.ts";

export const openshift: Profile = {
  plugins: [
    ...imagePlugins,
    { name: "security.openshift.io/SecurityContextConstraint", load: () => import("./scc/plugin.ts") },
    { name: "security.openshift.io/SCCExecRestrictions", load: () => import("./scc-exec/plugin.ts") },
    { name: "security.openshift.io/DefaultSecurityContextConstraints", load: () => import("./scc-defaults/plugin.ts") },
    ...quotaPlugins,
    ...validatorPlugins,
  ],
};
