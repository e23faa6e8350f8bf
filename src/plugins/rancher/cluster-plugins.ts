import type { BuiltIn } from "../../sdk/decorator.ts";

const everywhere: readonly BuiltIn[] = [
  { name: "rancher/provisioning-clusters", load: () => import("./provisioning-clusters/plugin.ts") },
  { name: "rancher/machine-configs", load: () => import("./machine-configs/plugin.ts") },
  { name: "rancher/features", load: () => import("./features/plugin.ts") },
  { name: "rancher/clusterrepos", load: () => import("./clusterrepos/plugin.ts") },
  { name: "rancher/auditpolicies", load: () => import("./auditpolicies/plugin.ts") },
];

export const clusterPlugins: readonly BuiltIn[] = [
  { name: "rancher/management-clusters", load: () => import("./management-clusters/plugin.ts") },
  ...everywhere,
  { name: "rancher/secrets", load: () => import("./secrets/plugin.ts") },
  {
    name: "rancher/podsecurityadmissionconfigurationtemplates",
    load: () => import("./podsecurityadmissionconfigurationtemplates/plugin.ts"),
  },
  { name: "rancher/settings", load: () => import("./settings/plugin.ts") },
  { name: "rancher/nodedrivers", load: () => import("./nodedrivers/plugin.ts") },
  { name: "rancher/clusterproxyconfigs", load: () => import("./clusterproxyconfigs/plugin.ts") },
  { name: "rancher/tokens", load: () => import("./tokens/plugin.ts") },
  { name: "rancher/userattributes", load: () => import("./userattributes/plugin.ts") },
  { name: "rancher/authconfigs", load: () => import("./authconfigs/plugin.ts") },
];

export const downstreamClusterPlugins: readonly BuiltIn[] = [
  { name: "rancher/management-clusters", load: () => import("./management-clusters/downstream.ts") },
  ...everywhere,
  { name: "rancher/clusterauthtokens", load: () => import("./clusterauthtokens/plugin.ts") },
];
