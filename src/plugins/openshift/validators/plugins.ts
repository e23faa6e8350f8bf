import type { BuiltIn } from "../../../sdk/decorator.ts";

const setting = (plugin: keyof typeof import("./settings.ts")) => async () => ({
  default: (await import("./settings.ts"))[plugin],
});

export const validatorPlugins: readonly BuiltIn[] = [
  { name: "config.openshift.io/ValidateAuthentication", load: setting("authentication") },
  { name: "config.openshift.io/ValidateFeatureGate", load: setting("featureGate") },
  { name: "config.openshift.io/ValidateConsole", load: setting("webConsole") },
  { name: "config.openshift.io/ValidateImage", load: setting("image") },
  { name: "config.openshift.io/ValidateOAuth", load: () => import("./oauth/plugin.ts") },
  { name: "config.openshift.io/ValidateProject", load: setting("project") },
  { name: "config.openshift.io/DenyDeleteClusterConfiguration", load: () => import("./deny-delete.ts") },
  { name: "config.openshift.io/ValidateScheduler", load: setting("scheduler") },
  { name: "quota.openshift.io/ValidateClusterResourceQuota", load: () => import("./cluster-quota.ts") },
  { name: "security.openshift.io/ValidateSecurityContextConstraints", load: () => import("./scc.ts") },
  { name: "authorization.openshift.io/ValidateRoleBindingRestriction", load: () => import("./restriction.ts") },
];
