// The API server calls a webhook once, in the first version that one of its rules names. Other versions' rules then miss.
import type { Rule } from "../sdk/plugin.ts";
import { rulesOverlap } from "./rules.ts";

export const ONE_VERSION_GROUPS = new Set([
  "",
  "apps",
  "batch",
  "policy",
  "rbac.authorization.k8s.io",
  "discovery.k8s.io",
]);

const mayHaveVersions = ({ apiGroups }: Rule) => apiGroups.some((group) => !ONE_VERSION_GROUPS.has(group));

/** `other` may bring a call in a version that `rule` should get converted. */
const shadows = (other: Rule, rule: Rule) =>
  !rule.apiVersions.includes("*") && other.apiVersions.some((version) => !rule.apiVersions.includes(version));

/** Whether rules with equal settings need a webhook each. */
export const clashInVersions = (left: Rule, right: Rule) =>
  left.matchPolicy !== "Exact" &&
  mayHaveVersions(left) &&
  mayHaveVersions(right) &&
  (shadows(left, right) || shadows(right, left)) &&
  rulesOverlap(left, right);
