import type { BuiltIn, Profile } from "../../sdk/decorator.ts";
import { imagePlugins } from "./image/plugins.ts";
import { quotaPlugins } from "./quota/plugins.ts";
import { skipAtRunLevel } from "./run-level.ts";
import { validatorPlugins } from "./validators/plugins.ts";

const plugins: readonly BuiltIn[] = [
  {
    name: "autoscaling.openshift.io/ClusterResourceOverride",
    load: () => import("./cluster-resource-override/plugin.ts"),
  },
  {
    name: "authorization.openshift.io/RestrictSubjectBindings",
    load: () => import("./restrict-subject-bindings/plugin.ts"),
    offByDefault: true,
  },
  { name: "autoscaling.openshift.io/RunOnceDuration", load: () => import("./run-once-duration/plugin.ts") },
  { name: "scheduling.openshift.io/PodNodeConstraints", load: () => import("./pod-node-constraints/plugin.ts") },
  { name: "scheduling.openshift.io/OriginPodNodeEnvironment", load: () => import("./pod-node-environment/plugin.ts") },
  { name: "network.openshift.io/ExternalIPRanger", load: () => import("./external-ip-ranger/plugin.ts") },
  { name: "network.openshift.io/RestrictedEndpointsAdmission", load: () => import("./restricted-endpoints/plugin.ts") },
  ...imagePlugins,
  { name: "security.openshift.io/SecurityContextConstraint", load: () => import("./scc/plugin.ts") },
  { name: "security.openshift.io/SCCExecRestrictions", load: () => import("./scc-exec/plugin.ts") },
  { name: "route.openshift.io/IngressAdmission", load: () => import("./ingress-admission/plugin.ts") },
  ...quotaPlugins,
  { name: "security.openshift.io/DefaultSecurityContextConstraints", load: () => import("./scc-defaults/plugin.ts") },
  ...validatorPlugins,
  { name: "security.openshift.io/NamespaceExemptions", load: () => import("./namespace-exemptions/plugin.ts") },
  { name: "security.openshift.io/NamespaceSecurityAllocation", load: () => import("./namespace-ranges/plugin.ts") },
];

const SKIPPED_AT_RUN_LEVEL = new Set([
  "authorization.openshift.io/RestrictSubjectBindings",
  "image.openshift.io/ImagePolicy",
  "security.openshift.io/SecurityContextConstraint",
  "security.openshift.io/SCCExecRestrictions",
  "quota.openshift.io/ClusterResourceQuota",
]);

export const openshift: Profile = {
  plugins,
  decorate: (plugin, name) => (SKIPPED_AT_RUN_LEVEL.has(name) ? skipAtRunLevel(plugin) : plugin),
};
