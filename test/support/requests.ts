import { randomUUID } from "node:crypto";
import { groupOf, versionOf } from "../../src/kube/objects.ts";

function pluralOf(kind) {
  const name = kind.toLowerCase();
  if (/(endpoints|constraints)$/.test(name)) return name;
  return name.endsWith("s") ? `${name}es` : `${name.replace(/([^aeiou])y$/, "$1ie")}s`;
}

/**
 * An AdmissionRequest as kube-apiserver would send it. The operation follows from which objects there are, and the kind,
 * resource, name and namespace from the object; any of the request's own fields overrides them.
 */
export function admissionRequest({ object = null, oldObject = null, user = "alice", groups = [], ...overrides }) {
  const { apiVersion, kind, metadata } = object ?? oldObject;
  const [group, version] = [groupOf(apiVersion), versionOf(apiVersion)];
  return {
    uid: randomUUID(),
    kind: { group, version, kind },
    resource: { group, version, resource: pluralOf(kind) },
    name: metadata?.name,
    namespace: kind === "Namespace" ? metadata?.name : metadata?.namespace,
    operation: object ? (oldObject ? "UPDATE" : "CREATE") : "DELETE",
    userInfo: { username: user, groups: [...groups, "system:authenticated"] },
    object,
    oldObject,
    dryRun: false,
    ...overrides,
  };
}

export const admissionReview = (request, apiVersion = "admission.k8s.io/v1") => ({
  kind: "AdmissionReview",
  apiVersion,
  request,
});
