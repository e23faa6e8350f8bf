import type { StoredObject } from "../../kube/objects.ts";

export const KYVERNO_GROUP = "policies.kyverno.io";
export const REPORT_GROUP = "wgpolicyk8s.io";
export const EXCEPTION = "PolicyException";

/** The namespace to which a policy is confined. */
export const homeOf = ({ kind, metadata }: StoredObject) =>
  kind?.startsWith("Namespaced") ? metadata.namespace || "default" : undefined;

/** Kyverno's kinds of policy that Sluice does not run, by API group. */
export const LACKING_KINDS: Readonly<Record<string, readonly string[]>> = {
  "kyverno.io": ["ClusterPolicy", "Policy", "ClusterCleanupPolicy", "CleanupPolicy"],
  [KYVERNO_GROUP]: [
    "ImageValidatingPolicy",
    "NamespacedImageValidatingPolicy",
    "DeletingPolicy",
    "NamespacedDeletingPolicy",
  ],
};
