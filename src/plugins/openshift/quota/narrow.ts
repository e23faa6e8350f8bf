// The requests that the API server has to send, given the quotas that exist.
import type { Cluster, Rule } from "../../../sdk/index.ts";
import { meterOf } from "./kinds.ts";
import { kindsOf, scopesOf, type Quota, type QuotaReads } from "./quota.ts";

const NAMESPACED = { apiVersions: ["*"], scope: "Namespaced" } as const;

export const ALL_RULES: readonly Rule[] = [
  { ...NAMESPACED, apiGroups: ["*"], resources: ["*"], operations: ["CREATE"] },
  { ...NAMESPACED, apiGroups: [""], resources: ["pods", "services", "persistentvolumeclaims"], operations: ["UPDATE"] },
];

const looksAtDeadlines = (quota: Quota) => scopesOf(quota).some(({ scopeName }) => scopeName?.endsWith("Terminating"));

export function narrowRules(cluster: Cluster<QuotaReads>): Rule[] {
  const quotas = cluster.quotas.list();
  return [...new Set(quotas.flatMap(kindsOf))].sort().map((kind) => {
    const [resource = "", ...group] = kind.split(".");
    const updates = kind === "pods" ? quotas.some(looksAtDeadlines) : meterOf(kind).mayGrow !== undefined;
    return {
      ...NAMESPACED,
      apiGroups: [group.join(".")],
      resources: [resource],
      operations: updates ? ["CREATE", "UPDATE"] : ["CREATE"],
    };
  });
}
