// The request that the API server would build for a subresource, such as a pod's `exec` or a Deployment's `scale`.
import { OPTIONS_KINDS } from "../../admission/build-request.ts";
import { BUILT_IN_RESOURCES, operationsOn } from "../../kube/built-in-resources.ts";
import { cloneJson, own, type JsonObject } from "../../kube/json.ts";
import { isKubernetesGroup } from "../../kube/known-kinds.ts";
import { groupOf, versionOf, type KubeObject, type StoredObject } from "../../kube/objects.ts";
import type { AdmissionRequest, Operation } from "../../sdk/request.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import type { TypeMeta } from "./kinds.ts";
import { mergePatch } from "./merge.ts";
import { decode, requestFor, type RequestOptions } from "./request.ts";
import { scaleOf } from "./scale.ts";

export interface SubresourceOptions extends RequestOptions {
  /** The request goes to this subresource of the manifest. */
  readonly subresource?: string;
  /** What is sent to it, as a merge patch. */
  readonly body?: JsonObject;
}

/** Those that are sent a kind of their own. */
const SENT: Readonly<Record<string, TypeMeta>> = {
  "pods/exec": { apiVersion: "v1", kind: "PodExecOptions" },
  "pods/attach": { apiVersion: "v1", kind: "PodAttachOptions" },
  "pods/portforward": { apiVersion: "v1", kind: "PodPortForwardOptions" },
  "pods/proxy": { apiVersion: "v1", kind: "PodProxyOptions" },
  "nodes/proxy": { apiVersion: "v1", kind: "NodeProxyOptions" },
  "services/proxy": { apiVersion: "v1", kind: "ServiceProxyOptions" },
  "pods/binding": { apiVersion: "v1", kind: "Binding" },
  "pods/eviction": { apiVersion: "policy/v1", kind: "Eviction" },
  "serviceaccounts/token": { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest" },
};

function subresourcesOf({ group, resource }: AdmissionRequest["resource"]): string[] {
  const builtIn = BUILT_IN_RESOURCES.filter((it) => it.group === group && it.resource.startsWith(`${resource}/`))
    .filter((it) => operationsOn(it.resource).length > 0)
    .map((it) => it.resource.slice(resource.length + 1));
  return builtIn.length > 0 || isKubernetesGroup(group) ? [...new Set(builtIn)] : ["scale", "status"];
}

async function objectsFor(engine: OfflineEngine, update: AdmissionRequest, subresource: string, body?: JsonObject) {
  const [parent, wanted] = [update.oldObject, update.object] as [KubeObject, KubeObject];
  const path = `${update.resource.resource}/${subresource}`;
  const sent = own(SENT, path);
  if (sent) {
    const { name, namespace } = parent.metadata;
    const metadata = operationsOn(path)[0] === "CREATE" && { metadata: { name, namespace } };
    return { object: mergePatch({ ...sent, ...metadata }, body ?? {}) as KubeObject, oldObject: null };
  }
  const definition = await engine.findDefinition(update.resource);
  const replicasPath = definition.versions?.get(update.resource.version)?.replicasPath;
  const view = (whole: KubeObject) => (subresource === "scale" ? scaleOf(whole, replicasPath) : whole);
  const object = body ? (mergePatch(cloneJson(view(parent)), body) as KubeObject) : view(wanted);
  if (subresource !== "scale") decode(object, definition);
  else if ((object.spec as JsonObject | undefined)?.replicas === 0) object.spec = {};
  return { object, oldObject: view(parent) };
}

/** The subresource's object is `oldObject`, or else the cluster's, or else the manifest, which the cluster holds meanwhile. */
export async function onSubresource<T>(
  engine: OfflineEngine,
  manifest: KubeObject,
  { subresource = "", body, ...options }: SubresourceOptions,
  judge: (request: AdmissionRequest) => Promise<T>,
): Promise<T> {
  const parent = (await requestFor(engine, manifest, { ...options, operation: "DELETE" })).oldObject as StoredObject;
  const update = await requestFor(engine, manifest, { ...options, operation: "UPDATE", oldObject: parent });
  const known = subresourcesOf(update.resource);
  if (!known.includes(subresource)) {
    const advice = known.length > 0 ? `; it has ${known.join(", ")}` : "";
    throw new ManifestFault(["kind"], `a ${parent.kind} has no subresource ${subresource} that is admitted${advice}`);
  }
  const { object, oldObject } = await objectsFor(engine, update, subresource, body);
  const { apiVersion = "", kind: name = "" } = object;
  const kind = { group: groupOf(apiVersion), version: versionOf(apiVersion), kind: name };
  const operation = operationsOn(`${update.resource.resource}/${subresource}`)[0] as Operation;
  const request: AdmissionRequest = {
    ...update,
    kind,
    requestKind: kind,
    subResource: subresource,
    requestSubResource: subresource,
    operation,
    object,
    oldObject,
    options: operation === "CONNECT" ? null : { apiVersion: "meta.k8s.io/v1", kind: OPTIONS_KINDS[operation] },
  };

  const { source } = engine;
  const held = await source.get(
    await engine.findKind(parent as TypeMeta),
    parent.metadata.name,
    parent.metadata.namespace,
  );
  source.put(parent);
  return judge(request).finally(() => (held ? source.put(held) : source.hide(parent)));
}
