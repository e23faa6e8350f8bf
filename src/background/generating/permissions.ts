import { groupOf } from "../../kube/objects.ts";
import { enforcesAnywhere } from "../../plan/difference.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { Permission } from "../../sdk/plugin.ts";
import { readingOf } from "../jobs/permissions.ts";

/** A trial has no effects. */
export const isActing = (policy: PlannedPolicy) => policy.acts !== undefined && enforcesAnywhere(policy);

export function actingPermissions({ acts }: PlannedPolicy): Permission[] {
  if (!acts) return [];
  const { triggers, makes = [], removes, changes = [] } = acts;
  const verbs = ["create", "get", "list", "update", "watch", ...(removes ? ["delete"] : [])];
  const parents = changes.map((it) => ({ ...it, resources: it.resources.map((name) => name.split("/")[0] ?? "") }));
  // No wildcard is granted a write.
  const named = (names: readonly string[]) => names.filter((it) => !it.includes("*"));
  return [
    ...readingOf(triggers),
    ...makes.map(({ apiVersion, resource }) => ({ apiGroups: [groupOf(apiVersion)], resources: [resource], verbs })),
    ...readingOf(parents, ["get", "list"]),
    ...changes.map((it) => ({ apiGroups: named(it.apiGroups), resources: named(it.resources), verbs: ["update"] })),
  ];
}
