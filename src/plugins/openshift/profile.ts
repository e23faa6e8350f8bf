import type { Profile } from "../../admission/decorator.ts";

export const openshift: Profile = {
  plugins: [
    { name: "security.openshift.io/SecurityContextConstraint", load: () => import("./scc/plugin.ts") },
    { name: "security.openshift.io/SCCExecRestrictions", load: () => import("./scc-exec/plugin.ts") },
    { name: "security.openshift.io/DefaultSecurityContextConstraints", load: () => import("./scc-defaults/plugin.ts") },
  ],
};
