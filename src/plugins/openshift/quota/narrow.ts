// The requests that the API server has to send, given the quotas that exist.
import type { Cluster, Rule } from "../../../sdk/index.ts";
import { meterOf } from "./kinds.ts";
import { kindsOf, scopesOf, type Quota, type QuotaReads } from "./quota.ts";

const NAMESPACED = { apiVersions: ["*"], scope: "Namespaced" } as const;

const UPDATES = { apiGroups: [""], apiVersions: ["*"], operations: ["UPDATE"] } as const;
const RESIZES: Rule = { ...UPDATES, resources: ["pods/resize"], scope: "Namespaced" };
const RELABELLING: Rule = { ...UPDATES, resources: ["namespaces", "namespaces/status", "namespaces/finalize"] };

export const ALL_RULES: readonly Rule[] = [
  { ...NAMESPACED, apiGroups: ["*"], resources: ["*"], operations: ["CREATE"] },
  { ...NAMESPACED, apiGroups: [""], resources: ["pods", "services", "persistentvolumeclaims"], operations: ["UPDATE"] },
  RESIZES,
  RELABELLING,
];

const looksAtDeadlines = (quota: Quota) => scopesOf(quota).some(({ scopeName }) => scopeName?.endsWith("Terminating"));

export function narrowRules(cluster: Cluster<QuotaReads>): Rule[] {
  const quotas = cluster.quotas.list();
  const kinds = [...new Set(quotas.flatMap(kindsOf))].sort();
  const rules = kinds.map((kind): Rule => {
    const [resource = "", ...group] = kind.split(".");
    const updates = kind === "pods" ? quotas.some(looksAtDeadlines) : meterOf(kind).mayGrow !== undefined;
    return {
      ...NAMESPACED,
      apiGroups: [group.join(".")],
      resources: [resource],
      operations: updates ? ["CREATE", "UPDATE"] : ["CREATE"],
    };
  });
  if (kinds.includes("pods")) rules.push(RESIZES);
  if (quotas.length > 0) rules.push(RELABELLING);
  return rules;
}
