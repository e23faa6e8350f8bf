// The AdmissionRequest that the API server would build for a manifest.
import { buildRequest, identityOf } from "../../admission/build-request.ts";
import type { AdmissionRequest, Operation } from "../../sdk/request.ts";
import { cloneJson } from "../../kube/json.ts";
import { groupOf, qualifiedName, versionOf, type KubeObject } from "../../kube/objects.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import type { Definition } from "./definitions.ts";
import { applySchema } from "./schema.ts";
import { applied, replaced } from "./updates.ts";
import { setDefaults } from "../../kube/defaults/defaults.ts";
import type { TypeMeta } from "./kinds.ts";
import { checkWellFormed } from "./well-formed.ts";

export interface RequestOptions {
  readonly user?: string;
  readonly groups?: readonly string[];
  /** For a manifest that names none. `default` by default. */
  readonly namespace?: string;
  /** `CREATE` by default. `APPLY` creates the object or, if it exists, updates it as `kubectl apply` does. */
  readonly operation?: Operation | "APPLY";
  /** For UPDATE and DELETE. By default it comes from the cluster; a DELETE falls back on the manifest. */
  readonly oldObject?: KubeObject;
}

/** Sets the defaults of a built-in kind, or those of the CRD. */
export function decode(object: KubeObject, { versions }: Definition): void {
  setDefaults(object);
  const schema = versions?.get(versionOf(object.apiVersion ?? ""))?.schema;
  if (schema) applySchema(object, schema);
}

export async function requestFor(
  engine: OfflineEngine,
  manifest: KubeObject,
  options: RequestOptions,
): Promise<AdmissionRequest> {
  const { operation: wanted = "CREATE" } = options;
  if (wanted === "CONNECT")
    throw new ManifestFault([], "a CONNECT has no manifest: name a subresource, or give a whole AdmissionReview");
  checkWellFormed(manifest);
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
  if (definition.versions && !definition.versions.get(version.version)?.isServed)
    throw new ManifestFault(["apiVersion"], `the CRD of ${served.kind} does not serve ${served.apiVersion}`);
  const decoded = (object: KubeObject) => {
    decode(object, definition);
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
  return buildRequest(served, identityOf(options.user, options.groups), object, oldObject);
}
