// From `matchConstraints` to a plugin's rules, and to a test of what those cannot say.
import type { Rule } from "../../sdk/plugin.ts";
import { isKubernetesGroup } from "../../kube/known-kinds.ts";
import { matchesSelector, type LabelSelector } from "../../kube/selectors.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { covers, coversResource, ruleMatches } from "../../sdk/rule-matching.ts";
import type { MatchResources, ResourceRule } from "./fields.ts";

type Test = (request: AdmissionRequest) => boolean;

export interface Matching {
  readonly rules: readonly Rule[];
  /** For a request that the rules match. Absent if they say it all. */
  readonly selects: Test | undefined;
}

/** No policy can judge these, so none can block its own removal or the cluster's own checks. */
const NEVER_MATCHED: Readonly<Record<string, RegExp>> = {
  "admissionregistration.k8s.io": /admissionpolic/,
  "authentication.k8s.io": /reviews$/,
  "authorization.k8s.io": /reviews$/,
};

const hasVersions = (group: string) => group === "autoscaling" || (group !== "*" && !isKubernetesGroup(group));

/** The API server refuses a webhook's rule in which a wildcard covers another entry. */
const tidy = <T extends string>(names: readonly T[]) => (names.includes("*" as T) ? ["*" as T] : [...new Set(names)]);

function tidyResources(patterns: readonly string[]): string[] {
  const distinct = [...new Set(patterns)];
  return distinct.filter((pattern) => {
    const [resource = "", subresource = ""] = pattern.split("/");
    return !distinct.some((other) => other !== pattern && coversResource(other, resource, subresource));
  });
}

function ruleOf(given: ResourceRule, { matchPolicy }: MatchResources): Rule {
  return {
    apiGroups: tidy(given.apiGroups),
    apiVersions: tidy(given.apiVersions),
    resources: tidyResources(given.resources),
    operations: tidy(given.operations),
    scope: given.scope ?? "*",
    takesUnconverted: matchPolicy !== "Exact" && given.apiGroups.every(hasVersions),
  };
}

const meet = <T extends string>(left: T, right: T) => (left === "*" ? [right] : covers([right], left) ? [left] : []);

const common = <T extends string>(left: readonly T[], right: readonly T[]) =>
  tidy(left.flatMap((one) => right.flatMap((other) => meet(one, other))));

function meetResources(left: string, right: string): string[] {
  const [[parent = "", child = ""], [otherParent = "", otherChild = ""]] = [left.split("/"), right.split("/")];
  return meet(parent, otherParent).flatMap((it) => meet(child, otherChild).map((sub) => (sub ? `${it}/${sub}` : it)));
}

/** It keeps its versions, which are those that the policy reads. */
function narrowed(rule: Rule, by: ResourceRule): Rule[] {
  const apiGroups = common(rule.apiGroups, by.apiGroups);
  const operations = common(rule.operations, by.operations);
  const resources = tidyResources(rule.resources.flatMap((it) => by.resources.flatMap((to) => meetResources(it, to))));
  const isEmpty = [apiGroups, operations, resources].some(({ length }) => length === 0);
  const scopes = isEmpty ? [] : meet(rule.scope ?? "*", by.scope ?? "*");
  return scopes.map((scope) => ({ ...rule, apiGroups, operations, resources, scope }));
}

function anyOf(given: readonly ResourceRule[], match: MatchResources): Test {
  const rules = given.map((it) => ({ rule: ruleOf(it, match), names: it.resourceNames ?? [] }));
  return (request) => {
    const { requestResource: resource, name = "" } = request;
    const asSent = match.matchPolicy === "Exact" && resource ? { ...request, resource } : request;
    return rules.some(({ rule, names }) => (names.length === 0 || names.includes(name)) && ruleMatches(rule, asSent));
  };
}

function testsOf(match: MatchResources, isInRules: boolean): Test[] {
  const [included, excluded] = [match.resourceRules ?? [], match.excludeResourceRules ?? []];
  const needsTest = included.some(({ resourceNames }) => !isInRules || resourceNames?.length);
  const isExcluded = anyOf(excluded, match);
  return [
    ...(needsTest ? [anyOf(included, match)] : []),
    ...(excluded.length > 0 ? [(request: AdmissionRequest) => !isExcluded(request)] : []),
  ];
}

const termsOf = (selector: LabelSelector | null | undefined) => [
  ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({ key, operator: "In", values: [value] })),
  ...(selector?.matchExpressions ?? []).map(({ key, operator, values }) => ({
    key,
    operator,
    ...(values?.length ? { values } : {}),
  })),
];

function allOf(...selectors: (LabelSelector | null | undefined)[]): LabelSelector | undefined {
  const matchExpressions = selectors.flatMap(termsOf);
  return matchExpressions.length > 0 ? { matchExpressions } : undefined;
}

const selecting =
  (selector: LabelSelector): Test =>
  ({ object, oldObject }) =>
    [object, oldObject].some((it) => it?.metadata && matchesSelector(selector, it.metadata.labels));

const isJudgeable: Test = ({ resource: { group, resource } }) =>
  !Object.hasOwn(NEVER_MATCHED, group) || !NEVER_MATCHED[group]?.test(resource);

/** A request must fit both. */
export function matchingOf(constraints: MatchResources, binding: MatchResources = {}): Matching {
  // One may match the old object and the other the new, which no single selector can say.
  const [objectSelector, second] = [binding, constraints].flatMap((it) => allOf(it.objectSelector) ?? []);
  const namespaceSelector = allOf(constraints.namespaceSelector, binding.namespaceSelector);
  const matchPolicy = constraints.matchPolicy ?? undefined;
  const rules = (constraints.resourceRules ?? [])
    .map((rule) => ({
      ...ruleOf(rule, constraints),
      objectSelector,
      namespaceSelector,
      matchPolicy,
      sharesWebhook: true,
    }))
    .flatMap((rule) =>
      binding.resourceRules?.length ? binding.resourceRules.flatMap((by) => narrowed(rule, by)) : rule,
    );
  const reachesFar = rules.some((it) => Object.keys(NEVER_MATCHED).some((group) => covers(it.apiGroups, group)));
  const tests = [
    ...testsOf(constraints, true),
    ...testsOf(binding, false),
    ...(second ? [selecting(second)] : []),
    ...(reachesFar ? [isJudgeable] : []),
  ];
  return { rules, selects: tests.length > 0 ? (request) => tests.every((test) => test(request)) : undefined };
}
