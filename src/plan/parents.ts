import { PARENT_SUBRESOURCES } from "../admission/exemptions.ts";
import { own } from "../kube/json.ts";
import type { Rule } from "../sdk/plugin.ts";
import type { Read } from "../sdk/reads.ts";

/** What a wildcard stands for. The right to read everything would include Secrets. */
const BUILT_IN_PARENTS: Readonly<Record<string, readonly string[]>> = {
  "": ["nodes", "pods", "replicationcontrollers", "serviceaccounts", "services"],
  apps: ["deployments", "replicasets", "statefulsets"],
};

/** An exemption by labels covers `pods/exec` and its like by the labels of the pod, which must then be fetched. */
export function parentReads({ apiGroups, resources }: Rule): Read[] {
  const named = resources
    .map((pattern) => pattern.split("/"))
    .flatMap(([parent = "", child = ""]) => (child === "*" || PARENT_SUBRESOURCES.includes(child) ? [parent] : []));
  return (apiGroups.includes("*") ? Object.keys(BUILT_IN_PARENTS) : apiGroups).flatMap((group) =>
    named
      .flatMap((parent) => (parent === "*" ? (own(BUILT_IN_PARENTS, group) ?? []) : [parent]))
      .map((resource) => ({
        apiVersion: group ? `${group}/*` : "v1",
        kind: "*",
        resource,
        watch: false,
        verbs: ["get"],
      })),
  );
}
