// The annotations and the label by which a policy says how it is reported. They are Kyverno's, and count on any CEL policy.
import type { ObjectMeta } from "../kube/objects.ts";

export const REPORTING = {
  category: "policies.kyverno.io/category",
  severity: "policies.kyverno.io/severity",
  scored: "policies.kyverno.io/scored",
  disabled: "reports.kyverno.io/disabled",
};

function only(map: Record<string, string> | undefined): Record<string, string> | undefined {
  const entries = Object.entries(map ?? {}).filter(([key]) => Object.values(REPORTING).includes(key));
  return entries.length > 0 ? Object.fromEntries(entries.map(([key, value]) => [key, String(value)])) : undefined;
}

export const reportingIn = ({ labels, annotations }: ObjectMeta) => ({
  labels: only(labels),
  annotations: only(annotations),
});
