import type { Permission, Rule } from "../../sdk/plugin.ts";
import { covers } from "../../sdk/rule-matching.ts";

const READING = ["get", "list", "watch"];

const COMMON = {
  "": [
    "configmaps",
    "limitranges",
    "namespaces",
    "nodes",
    "persistentvolumeclaims",
    "persistentvolumes",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "serviceaccounts",
    "services",
  ],
  apps: ["daemonsets", "deployments", "replicasets", "statefulsets"],
  autoscaling: ["horizontalpodautoscalers"],
  batch: ["cronjobs", "jobs"],
  "networking.k8s.io": ["ingresses", "networkpolicies"],
  policy: ["poddisruptionbudgets"],
  "rbac.authorization.k8s.io": ["clusterrolebindings", "clusterroles", "rolebindings", "roles"],
  "storage.k8s.io": ["storageclasses"],
};

/** The kinds that policies mostly judge, for those that no install can know beforehand. Secrets are not among them. */
export const COMMON_READING: readonly Permission[] = Object.entries(COMMON).map(([group, resources]) => ({
  apiGroups: [group],
  resources,
  verbs: READING,
}));

/** To watch what the rules match. A wildcard that would take in Secrets stands for the common kinds. */
export function readingOf(rules: readonly Rule[], verbs: readonly string[] = READING): Permission[] {
  return rules.flatMap(({ apiGroups, resources: patterns }) => {
    const resources = patterns.flatMap((it) => (/^[^/]+(?:\/\*)?$/.test(it) ? it.split("/", 1) : []));
    if (!resources.includes("*") || !covers(apiGroups, "")) return { apiGroups, resources, verbs };
    const others = apiGroups.filter((group) => group !== "" && group !== "*");
    const common = COMMON_READING.filter((it) => it.apiGroups.some((group) => covers(apiGroups, group)));
    return [...common, { apiGroups: others, resources }].map((it) => ({ ...it, verbs }));
  });
}
