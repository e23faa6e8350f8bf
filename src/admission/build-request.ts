// The AdmissionRequest that the API server builds around its objects.
import { randomUUID } from "node:crypto";
import { groupOf, versionOf, type KindRef, type KubeObject, type UserInfo } from "../kube/objects.ts";
import type { AdmissionRequest } from "../sdk/request.ts";

/** A user to whom nothing is bound. */
const DEFAULT_USER = "sluice:reviewer";

export const OPTIONS_KINDS = { CREATE: "CreateOptions", UPDATE: "UpdateOptions", DELETE: "DeleteOptions" };

/** With the groups that authentication adds. */
export function identityOf(username = DEFAULT_USER, given: readonly string[] = []): UserInfo {
  const [, namespace] = /^system:serviceaccount:([^:]+):[^:]+$/.exec(username) ?? [];
  const ofAccount = namespace ? ["system:serviceaccounts", `system:serviceaccounts:${namespace}`] : [];
  const isAnonymous = username === "system:anonymous" || given.includes("system:unauthenticated");
  const groups = [...given, ...ofAccount, isAnonymous ? "system:unauthenticated" : "system:authenticated"];
  return { username, groups: [...new Set(groups)] };
}

/** A CREATE without `oldObject`, a DELETE without `object`, and an UPDATE with both. */
export function buildRequest(
  served: KindRef,
  userInfo: UserInfo,
  object: KubeObject | null,
  oldObject: KubeObject | null = null,
): AdmissionRequest {
  const operation = !oldObject ? "CREATE" : object ? "UPDATE" : "DELETE";
  const { name, namespace } = (object ?? oldObject)?.metadata ?? {};
  const version = { group: groupOf(served.apiVersion), version: versionOf(served.apiVersion) };
  const kind = { ...version, kind: served.kind };
  const resource = { ...version, resource: served.resource };
  return {
    uid: randomUUID(),
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    name,
    namespace: version.group === "" && served.kind === "Namespace" ? name : namespace,
    operation,
    userInfo,
    object: object && !oldObject ? withoutIdentity(object) : object,
    oldObject,
    dryRun: false,
    options: { apiVersion: "meta.k8s.io/v1", kind: OPTIONS_KINDS[operation] },
  };
}

/** The server sets these itself, once the mutators have run. */
function withoutIdentity(object: KubeObject): KubeObject {
  const metadata = { ...object.metadata };
  for (const key of ["uid", "resourceVersion", "creationTimestamp", "deletionTimestamp"] as const) delete metadata[key];
  return { ...object, metadata };
}
