// One policy can be called in several ways: in another mode in some namespaces, and on workloads' pod templates.
// Each way is a variant: the same name and code, with a mode and rules of its own.
import { outside, termsOf, type Terms } from "../kube/selector-cells.ts";
import type { Rule } from "../sdk/plugin.ts";
import { ruleCovers } from "../sdk/rule-matching.ts";
import { rulesOfPhase, type Mode, type NamespaceMode, type Policy } from "./policy.ts";

const WORKLOADS = [
  { group: "apps", resources: ["daemonsets", "deployments", "statefulsets"], template: "spec.template" },
  { group: "batch", resources: ["jobs"], template: "spec.template" },
  { group: "batch", resources: ["cronjobs"], template: "spec.jobTemplate.spec.template" },
];

const sameTemplate = (path: string) => `object.${path} == oldObject.${path}`;

/** Scaling and deleting leave the template alone, so the API server makes no call for them. */
const NEW_TEMPLATE = {
  name: "sluice.internal/new-template",
  expression: `request.operation == 'CREATE' || !(request.resource.resource == 'cronjobs' ? ${sameTemplate("spec.jobTemplate.spec.template")} : ${sameTemplate("spec.template")})`,
};

export const judgesNewPods = (rule: Rule) => ruleCovers(rule, "", "pods", "CREATE");

export const termsOfMode = ({ namespaces, namespaceSelector }: NamespaceMode): Terms => [
  ...(namespaces ? [{ key: "kubernetes.io/metadata.name", operator: "In", values: namespaces }] : []),
  ...termsOf(namespaceSelector),
];

/** The first entry that a namespace meets gives its mode. */
function cellsOf({ mode, modes = [] }: Policy): { mode: Mode; terms: Terms }[] {
  let rest: Terms[] = [[]];
  const named = modes.flatMap((entry) => {
    const terms = termsOfMode(entry);
    const cells = rest.map((cell) => ({ mode: entry.mode, terms: [...cell, ...terms] }));
    rest = rest.flatMap((cell) => outside(cell, terms));
    return cells;
  });
  return [...named, ...rest.map((terms) => ({ mode, terms }))];
}

function byNamespace<P extends Policy>(policy: P): P[] {
  if (!policy.modes?.length) return [policy];
  const cells = cellsOf(policy);
  const within = (rule: Rule, terms: Terms): Rule => ({
    ...rule,
    scope: "Namespaced",
    namespaceSelector: { matchExpressions: [...termsOf(rule.namespaceSelector), ...terms] },
  });
  const rulesIn = (mode: Mode) =>
    policy.rules.flatMap((rule): Rule[] => [
      ...cells.flatMap((cell) => (cell.mode === mode && rule.scope !== "Cluster" ? within(rule, cell.terms) : [])),
      ...(mode === policy.mode && rule.scope !== "Namespaced" ? [{ ...rule, scope: "Cluster" as const }] : []),
    ]);
  const modes = new Set(cells.map(({ mode }) => mode));
  return [...modes].map((mode) => ({ ...policy, mode, rules: rulesIn(mode), variant: "namespaces" }));
}

function forTemplates<P extends Policy>(policy: P): P[] {
  const { workloads = "warn" } = policy;
  if (workloads === "off" || policy.mode === "audit") return [];
  const own = rulesOfPhase(policy, "validate");
  const rules = own
    .filter((rule) => rule.scope !== "Cluster" && judgesNewPods(rule))
    .flatMap(({ namespaceSelector, failurePolicy, timeoutSeconds }) =>
      WORKLOADS.map(({ group, resources }): Rule => ({
        apiGroups: [group],
        apiVersions: ["v1"],
        resources: resources.filter((resource) => !own.some((rule) => ruleCovers(rule, group, resource, "CREATE"))),
        operations: ["CREATE", "UPDATE"],
        matchConditions: [NEW_TEMPLATE],
        namespaceSelector,
        failurePolicy,
        timeoutSeconds,
      })),
    )
    .filter(({ resources }) => resources.length > 0);
  const mode = workloads === "enforce" ? policy.mode : "warn";
  // One for the workload's user or labels does not reach its pods, so the warning is due. The pod meets them all anew.
  const exemptions = policy.exemptions.filter(
    (it) => mode === "enforce" || !(it.users ?? it.groups ?? it.objectSelector),
  );
  return rules.length > 0
    ? [{ ...policy, mode, rules, exemptions, phases: ["validate"], writes: [], variant: "templates" }]
    : [];
}

const known = new WeakMap<Policy, readonly Policy[]>();

export function variantsOf<P extends Policy>(policy: P): readonly P[] {
  const variants = known.get(policy) ?? byNamespace(policy).flatMap((it) => [it, ...forTemplates(it)]);
  known.set(policy, variants);
  return variants as P[];
}
