// What it takes to go from one plan to the next.
import { equalJson } from "../kube/json.ts";
import type { KindNeed } from "../snapshot/needs.ts";
import { sourceKey } from "./code.ts";
import type { Plan, PlannedPolicy } from "./plan.ts";
import type { PlanSpec, PolicySpec } from "./spec.ts";

export const enforcesAnywhere = (it: PolicySpec) => [it, ...(it.modes ?? [])].some(({ mode }) => mode === "enforce");

const byName = <P extends PolicySpec>(policies: readonly P[] = []) => new Map(policies.map((it) => [it.name, it]));

export const settingsOf = (it: PolicySpec) => [it.key, it.mode, it.modes, it.workloads, it.exemptions, it.webhook];

export function changedNames(
  from: PlanSpec | undefined,
  to: PlanSpec,
): Record<"added" | "changed" | "removed", string[]> {
  const [before, after] = [byName(from?.policies), byName(to.policies)];
  const isChanged = (policy: PolicySpec, old = before.get(policy.name)) =>
    old && !equalJson(settingsOf(old), settingsOf(policy));
  return {
    added: [...after.keys()].filter((name) => !before.has(name)),
    changed: to.policies.filter((policy) => isChanged(policy)).map(({ name }) => name),
    removed: [...before.keys()].filter((name) => !after.has(name)),
  };
}

/** A thread cannot unload a module, so only this calls for new ones. */
export function changesModuleCode(from: PlanSpec | undefined, to: PlanSpec): boolean {
  const modulesOf = ({ source }: PolicySpec) =>
    "bundle" in source ? [[source.bundle.file, sourceKey(source)] as const] : [];
  const before = new Map(from?.policies.flatMap(modulesOf));
  return to.policies.flatMap(modulesOf).some(([file, key]) => (before.get(file) ?? key) !== key);
}

const needsBeyond = ({ needs }: PlannedPolicy, other: PlannedPolicy | undefined) =>
  needs.filter((need) => !other?.needs.some((held) => equalJson(held, need)));

/** What policies newly need. `enforced` is the part without which one would begin to refuse requests. */
export function newNeeds(from: Plan | undefined, to: Plan): Record<"all" | "enforced", KindNeed[]> {
  const before = byName(from?.policies);
  const enforcing = byName(from?.policies.filter(enforcesAnywhere));
  return {
    all: to.policies.flatMap((policy) => needsBeyond(policy, before.get(policy.name))),
    enforced: to.policies.flatMap((policy) =>
      enforcesAnywhere(policy) ? needsBeyond(policy, enforcing.get(policy.name)) : [],
    ),
  };
}

/** The old policies that may still be running after the change, on data that the new plan does not ask for them. */
export function outgoingPolicies(from: Plan | undefined, to: Plan): PlannedPolicy[] {
  const after = byName(to.policies);
  return from?.policies.filter((policy) => needsBeyond(policy, after.get(policy.name)).length > 0) ?? [];
}
