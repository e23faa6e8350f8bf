import { objectsAt } from "./defaults/fields.ts";
import { equalJson } from "./json.ts";
import type { StoredObject } from "./objects.ts";
import { matchesSelector } from "./selectors.ts";
import { groupKind } from "./state-kinds.ts";

/** Gives each aggregated ClusterRole the rules that a cluster's controller would add to it. */
export function withAggregatedRules(objects: StoredObject[]): StoredObject[] {
  const roles = new Set(objects.filter((it) => groupKind(it) === "rbac.authorization.k8s.io/ClusterRole"));
  return objects.map((object) => {
    if (!object.aggregationRule || !roles.has(object) || !Array.isArray(object.rules ?? [])) return object;
    const sources = new Set([object]);
    for (const source of sources)
      for (const selector of objectsAt(source, "aggregationRule.clusterRoleSelectors"))
        for (const role of roles) if (matchesSelector(selector, role.metadata.labels)) sources.add(role);
    const rules = objectsAt([...sources], "rules");
    return { ...object, rules: rules.filter((rule, at) => rules.findIndex((it) => equalJson(it, rule)) === at) };
  });
}
