// The plan: every policy in force. Routing, watches, webhook configurations, RBAC and metric labels are functions of it.
import { withSettings, type Policy } from "../admission/policy.ts";
import { planRoutes } from "../admission/routes.ts";
import { InputError } from "../base/errors.ts";
import { namespaces, rbacReads } from "../sdk/common-reads.ts";
import type { Read } from "../sdk/reads.ts";
import type { KindNeed } from "../snapshot/needs.ts";
import { isModule } from "./code.ts";
import { compileConditionsOf } from "./conditions.ts";
import { declaredReads, type Declaration, type DeclaredRead } from "./declaration.ts";
import { parentReads } from "./parents.ts";
import { checkTargets, misspeltTargets } from "./slips.ts";
import type { PlanSpec, PolicyCode, PolicySpec } from "./spec.ts";

export interface PlannedPolicy extends Policy, PolicyCode, Declaration {
  /** What the plugin itself declared. Every thread that makes it must find the same. */
  readonly declaration: Declaration;
  /** Its own, and those that Sluice makes on its behalf. */
  readonly reads: readonly DeclaredRead[];
  /** The reads that the snapshot serves. */
  readonly needs: readonly KindNeed[];
}

/** Immutable, and plain data that any thread can be sent. */
export interface Plan extends PlanSpec {
  /** Grows with each plan of a process. */
  readonly version: number;
  readonly policies: readonly PlannedPolicy[];
}

export const namespaceLabels: Read = { ...namespaces, fields: ["metadata.labels"] };

export function planPolicy(spec: PolicySpec, declaration: Declaration): PlannedPolicy {
  checkTargets(spec, declaration);
  const rules = withSettings(declaration.rules, spec.webhook);
  const selectsNamespaces =
    Boolean(spec.modes?.length) ||
    [...rules, spec.webhook, ...spec.exemptions].some(({ namespaceSelector }) => namespaceSelector);
  const implied = [
    ...(declaration.authorizes ? Object.values<Read>(rbacReads) : []),
    ...(selectsNamespaces ? [namespaceLabels] : []),
    ...(spec.exemptions.some(({ objectSelector }) => objectSelector) ? rules.flatMap(parentReads) : []),
  ];
  const reads = [...declaration.reads, ...implied.flatMap((read) => declaredReads(read))];
  const needs = reads.filter(({ watch }) => watch !== false);
  return Object.freeze({ ...spec, ...declaration, declaration, rules, reads, needs });
}

function checkPaths(policies: readonly PlannedPolicy[]): void {
  const paths = new Set<string>();
  for (const { path } of planRoutes(policies)) {
    if (paths.has(path)) throw new InputError(`rules of both phases have the path ${path}`);
    paths.add(path);
  }
}

/** Learns what a policy's code declares. */
export type Describe = (code: PolicyCode) => Promise<Declaration>;

/** Only code that `previous` lacks is described. A plan that cannot be built is an `InputError`. */
export async function buildPlan(spec: PlanSpec, describe: Describe, previous?: Plan): Promise<Plan> {
  const known = new Map(previous?.policies.map(({ key, declaration }) => [key, declaration]));
  const policies: PlannedPolicy[] = [];
  for (const policy of spec.policies)
    policies.push(planPolicy(policy, known.get(policy.key) ?? (await describe(policy))));
  for (const policy of policies) await compileConditionsOf(policy);
  checkPaths(policies);
  const notices = [...(spec.notices ?? []), ...policies.flatMap((it) => misspeltTargets(it, it.declaration))];
  return Object.freeze({ ...spec, notices, version: (previous?.version ?? 0) + 1, policies: Object.freeze(policies) });
}

export const needsOf = ({ policies }: Plan): KindNeed[] => policies.flatMap(({ needs }) => needs);

/** Whether some of these are users' own code. */
export const hasModules = (policies: readonly PlannedPolicy[]) => policies.some(isModule);
