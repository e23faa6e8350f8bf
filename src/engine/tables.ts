import { indexFunctionsOf } from "../plan/indexes.ts";
import type { Plan } from "../plan/plan.ts";
import type { Plugin } from "../sdk/plugin.ts";
import { isSameResource, planTables, type TableLayout } from "../snapshot/layout.ts";

export function tablesOf({ policies }: Plan, plugins: ReadonlyMap<string, Plugin>): TableLayout[] {
  return planTables(
    policies.flatMap((policy) => {
      const all = indexFunctionsOf(policy, plugins.get(policy.key) as Plugin);
      return policy.needs.map((need) => ({
        ...need,
        indexes: Object.fromEntries(all.filter(({ kind }) => isSameResource(kind, need)).map((it) => [it.id, it.keys])),
      }));
    }),
  );
}
