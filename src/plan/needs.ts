import { namespaces, rbacReads } from "../sdk/common-reads.ts";
import type { Plugin } from "../sdk/plugin.ts";
import type { Read } from "../sdk/reads.ts";
import type { NamedPlugin } from "../admission/rules.ts";
import { planTables, type TableLayout } from "../snapshot/layout.ts";

export const namespaceLabels: Read = { ...namespaces, fields: ["metadata.labels"] };

/** What a plugin declares, and what Sluice reads on its behalf. */
export function readsOf({ reads = {}, authorizes, rules }: Plugin): Read[] {
  return [
    ...Object.values(reads),
    ...(authorizes ? Object.values<Read>(rbacReads) : []),
    ...(rules.some((rule) => rule.namespaceSelector) ? [namespaceLabels] : []),
  ];
}

export function planSnapshot(plugins: readonly NamedPlugin[]): TableLayout[] {
  return planTables(plugins.flatMap(({ plugin }) => readsOf(plugin)).filter(({ watch }) => watch !== false));
}

/** Threads find tables, indexes and routes by position, so each must have loaded the same declarations. */
export function fingerprintOf(plugins: readonly NamedPlugin[]): string {
  const declared = plugins.map(({ plugin }) => [
    plugin.rules,
    readsOf(plugin),
    typeof plugin.mutate,
    typeof plugin.validate,
  ]);
  return JSON.stringify(declared, (_key, value: unknown) => (typeof value === "function" ? "function" : value));
}
