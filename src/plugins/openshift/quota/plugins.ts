import type { BuiltIn } from "../../../sdk/decorator.ts";

export const quotaPlugins: readonly BuiltIn[] = [
  { name: "quota.openshift.io/ClusterResourceQuota", load: () => import("./plugin.ts") },
];
