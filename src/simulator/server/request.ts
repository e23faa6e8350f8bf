// The AdmissionRequest that the API server would build for a manifest.
import { randomUUID } from "node:crypto";
import type { AdmissionRequest, Operation } from "../../sdk/request.ts";
import { cloneJson } from "../../kube/json.ts";
import { groupOf, qualifiedName, versionOf, type KubeObject, type UserInfo } from "../../kube/objects.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import type { Definition } from "./definitions.ts";
import { applySchema } from "./schema.ts";
import { applied, replaced } from "./updates.ts";
import { setDefaults } from "../../kube/defaults/defaults.ts";
import type { TypeMeta } from "./kinds.ts";
import { checkWellFormed } from "./well-formed.ts";

/** A user to whom nothing is bound. */
export const DEFAULT_USER = "sluice:reviewer";

export interface RequestOptions {
  readonly user?: string;
  readonly groups?: readonly string[];
  /** For a manifest that names none. `default` by default. */
  readonly namespace?: string;
  /** `CREATE` by default. `APPLY` creates the object or, if it exists, updates it as `kubectl apply` does. */
  readonly operation?: Operation | "APPLY";
  /** For UPDATE and DELETE. By default it comes from the cluster; a DELETE falls back on the manifest. */
  readonly oldObject?: KubeObject;
  /** The manifest is an object as a cluster stores it, so it needs no defaults. */
  readonly stored?: boolean;
}

/** With the groups that authentication adds. */
export function identityOf(username = DEFAULT_USER, given: readonly string[] = []): UserInfo {
  const [, namespace] = /^system:serviceaccount:([^:]+):[^:]+$/.exec(username) ?? [];
  const ofAccount = namespace ? ["system:serviceaccounts", `system:serviceaccounts:${namespace}`] : [];
  const isAnonymous = username === "system:anonymous" || given.includes("system:unauthenticated");
  const groups = [...given, ...ofAccount, isAnonymous ? "system:unauthenticated" : "system:authenticated"];
  return { username, groups: [...new Set(groups)] };
}

/** Sets the defaults of a built-in kind, or those of the CRD. */
export function decode(object: KubeObject, { versions }: Definition): void {
  setDefaults(object);
  const schema = versions?.get(versionOf(object.apiVersion ?? ""))?.schema;
  if (schema) applySchema(object, schema);
}

const OPTIONS_KINDS = { CREATE: "CreateOptions", UPDATE: "UpdateOptions", DELETE: "DeleteOptions" };

export async function requestFor(
  engine: OfflineEngine,
  manifest: KubeObject,
  options: RequestOptions,
): Promise<AdmissionRequest> {
  const { operation: wanted = "CREATE", stored } = options;
  if (wanted === "CONNECT") throw new ManifestFault([], "a CONNECT has no manifest: give a whole AdmissionReview");
  if (!stored) checkWellFormed(manifest);
  const served = await engine.findKind(manifest as TypeMeta);
  const { name } = manifest.metadata;
  const namespace = served.namespaced ? manifest.metadata.namespace || options.namespace || "default" : undefined;
  const placed = (original: KubeObject) => {
    const copy: KubeObject = { apiVersion: served.apiVersion, kind: served.kind, ...cloneJson(original) };
    if (namespace) copy.metadata = { ...copy.metadata, namespace };
    else delete copy.metadata?.namespace;
    return copy;
  };
  const version = { group: groupOf(served.apiVersion), version: versionOf(served.apiVersion) };
  const resource = { ...version, resource: served.resource };
  const definition = await engine.findDefinition(resource);
  if (!stored && definition.versions && !definition.versions.get(version.version)?.isServed)
    throw new ManifestFault(["apiVersion"], `the CRD of ${served.kind} does not serve ${served.apiVersion}`);
  const decoded = (object: KubeObject) => {
    if (!stored) decode(object, definition);
    return object;
  };

  const found =
    wanted === "CREATE" ? undefined : (options.oldObject ?? (await engine.source.get(served, name ?? "", namespace)));
  if (wanted === "UPDATE" && !found) {
    const what = `${served.kind} ${qualifiedName(name ?? "", namespace)}`;
    throw new ManifestFault(["metadata", "name"], `there is no ${what} to update`);
  }
  const operation = wanted !== "APPLY" ? wanted : found ? "UPDATE" : "CREATE";
  const oldObject = operation === "CREATE" ? null : decoded(placed(found ?? manifest));
  const update = wanted === "APPLY" ? applied : replaced;
  const object =
    operation === "DELETE" ? null : decoded(oldObject ? update(placed(manifest), oldObject) : placed(manifest));
  // The server sets these itself, once the mutators have run.
  if (object && !oldObject)
    for (const key of ["uid", "resourceVersion", "creationTimestamp", "deletionTimestamp"] as const)
      delete object.metadata[key];

  const kind = { ...version, kind: served.kind };
  return {
    uid: randomUUID(),
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    name,
    namespace: version.group === "" && served.kind === "Namespace" ? name : namespace,
    operation,
    userInfo: identityOf(options.user, options.groups),
    object,
    oldObject,
    dryRun: false,
    options: { apiVersion: "meta.k8s.io/v1", kind: OPTIONS_KINDS[operation] },
  };
}
