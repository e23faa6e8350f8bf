// The execution rules' verdict on one image.
import { matchesSelector, own, type Labels } from "../../../../sdk/kube.ts";
import { IMAGE_CONDITIONS, type ExecutionRule } from "./config.ts";
import type { Resolution } from "./resolve.ts";

const hasValues = (values: Labels, conditions: ExecutionRule["matchImageAnnotations"]) =>
  conditions.every(({ key, set, value }) =>
    set ? own(values, key) !== undefined : (own(values, key) ?? "") === value,
  );

function meetsConditions(rule: ExecutionRule, { reference, image, isIntegrated }: Resolution): boolean {
  if (rule.matchIntegratedRegistry && !isIntegrated) return false;
  if (rule.matchRegistries.length > 0 && !rule.matchRegistries.includes(reference?.registry ?? "")) return false;
  if (!image) return IMAGE_CONDITIONS.every((key) => rule[key].length === 0);
  return (
    hasValues(image.dockerLabels, rule.matchDockerImageLabels) &&
    hasValues(image.annotations, rule.matchImageAnnotations) &&
    rule.matchImageLabels.every((selector) => matchesSelector(selector, image.labels))
  );
}

/** Why the image may not run, if it may not. `ignored` names the rules that the namespace has switched off. */
export function objection(rules: readonly ExecutionRule[], ignored: readonly string[], resolution: Resolution) {
  const matching = rules.filter(
    (rule) =>
      (rule.ignoreNamespaceOverride || !ignored.includes(rule.name)) &&
      (resolution.image !== undefined || !rule.skipOnResolutionFailure) &&
      meetsConditions(rule, resolution) !== rule.invertMatch,
  );
  const rejecting = matching.find(({ reject }) => reject);
  if (rejecting) return `is rejected by the image policy rule ${JSON.stringify(rejecting.name)}`;
  return matching.length > 0 || rules.every(({ reject }) => reject) ? undefined : "is allowed by no image policy rule";
}
