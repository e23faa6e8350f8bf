// What the config asks for each resource.
import type { Rule } from "../../../../sdk/index.ts";
import type { Config, ExecutionRule, GroupResource, ResolutionRule } from "./config.ts";

const DEFAULT_TARGETS: readonly GroupResource[] = Object.entries({
  "": ["pods", "replicationcontrollers"],
  apps: ["daemonsets", "deployments", "replicasets", "statefulsets"],
  batch: ["jobs", "cronjobs"],
  "apps.openshift.io": ["deploymentconfigs"],
}).flatMap(([group, resources]) => resources.map((resource) => ({ group, resource })));

export interface Plan {
  readonly rules: readonly ExecutionRule[];
  readonly resolves: boolean;
  readonly mustResolve: boolean;
  readonly rewritesAll: boolean;
  readonly rewritesLocalNames: boolean;
}

const covers = (pattern: GroupResource, { group, resource }: GroupResource) =>
  pattern.group === group && (pattern.resource === resource || pattern.resource === "*");

function resolutionRulesOf({ resolutionRules, executionRules }: Config): ResolutionRule[] {
  const judged = executionRules.flatMap(({ onResources }) => onResources);
  return (
    resolutionRules ??
    DEFAULT_TARGETS.map((targetResource) => ({
      targetResource,
      localNames: true,
      policy: judged.some((pattern) => covers(pattern, targetResource)) ? undefined : "DoNotAttempt",
    }))
  );
}

export function planFor(config: Config, target: GroupResource): Plan {
  const { resolveImages, executionRules } = config;
  const resolution = resolutionRulesOf(config).filter(({ targetResource }) => covers(targetResource, target));
  const policies = resolution.length > 0 ? resolution.map((rule) => rule.policy || resolveImages) : [resolveImages];
  return {
    rules: executionRules.filter(({ onResources }) =>
      onResources.some(({ group, resource }) => group === target.group && resource === target.resource),
    ),
    resolves: resolveImages !== "DoNotAttempt" || resolution.length > 0,
    mustResolve: resolveImages.startsWith("Required"),
    rewritesAll: policies.some((policy) => policy.endsWith("Rewrite")),
    rewritesLocalNames: resolution.some(({ localNames }) => localNames),
  };
}

/** The resources that the plugin looks at. As in OpenShift, `*` counts in a resolution rule only. */
export function targetsOf(config: Config): GroupResource[] {
  const targets = [
    ...resolutionRulesOf(config).map(({ targetResource }) => targetResource),
    ...config.executionRules.flatMap(({ onResources }) => onResources.filter(({ resource }) => resource !== "*")),
  ];
  return [...new Map(targets.map((it) => [`${it.group}/${it.resource}`, it])).values()].filter(
    ({ group }) => group !== "build.openshift.io",
  );
}

export function ruleFor({ group, resource }: GroupResource): Rule {
  const coversPods = covers({ group, resource }, { group: "", resource: "pods" });
  const resources = coversPods ? [resource, "pods/ephemeralcontainers"] : [resource];
  return { apiGroups: [group], apiVersions: ["*"], resources, operations: ["CREATE", "UPDATE"] };
}
