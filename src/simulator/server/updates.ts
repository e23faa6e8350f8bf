// The object that an update sends, from a manifest and what the cluster holds.
import { cloneJson, isObject, own, parseJson, setOwn, type JsonObject } from "../../kube/json.ts";
import { groupOf, type KubeObject } from "../../kube/objects.ts";
import { ensure, fill } from "../../kube/defaults/fields.ts";
import { isKubernetesGroup } from "../../kube/known-kinds.ts";

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** The lists of built-in kinds that are merged item by item, and the fields that may tell their items apart. */
const MERGE_KEYS: Readonly<Record<string, readonly string[]>> = {
  containers: ["name"],
  initContainers: ["name"],
  volumes: ["name"],
  env: ["name"],
  imagePullSecrets: ["name"],
  volumeMounts: ["mountPath"],
  ports: ["containerPort", "port"],
  ownerReferences: ["uid"],
};

/** As `kubectl replace`: the manifest, with what only the server may set. */
export function replaced(manifest: KubeObject, old: KubeObject): KubeObject {
  const { uid, resourceVersion, creationTimestamp, deletionTimestamp, generation } = ensure(old, "metadata");
  fill(ensure(manifest, "metadata"), { uid, resourceVersion, creationTimestamp, deletionTimestamp, generation });
  fill(manifest, { status: old.status });
  return manifest;
}

function mergeList(wanted: unknown[], live: unknown[], last: unknown, key: string): unknown[] {
  const twin = (list: unknown, item: unknown): unknown =>
    Array.isArray(list) && isObject(item) ? list.find((it) => isObject(it) && it[key] === item[key]) : undefined;
  const ofOthers = live.filter((item) => !twin(wanted, item) && !twin(last, item));
  return [...wanted.map((item) => merge(item, twin(live, item), twin(last, item), MERGE_KEYS)), ...ofOthers];
}

/** What is in `last` and no longer wanted is removed. What others have added to `live` stays. */
function merge(wanted: unknown, live: unknown, last: unknown, keys: typeof MERGE_KEYS, field = ""): unknown {
  if (Array.isArray(wanted) && Array.isArray(live)) {
    const key = own(keys, field)?.find((it) => [wanted, live].flat().every((item) => isObject(item) && it in item));
    return key ? mergeList(wanted, live, last, key) : wanted;
  }
  if (!isObject(wanted) || !isObject(live)) return wanted;
  const before = isObject(last) ? last : {};
  const merged: JsonObject = { ...live };
  for (const key of Object.keys(before)) if (!Object.hasOwn(wanted, key)) delete merged[key];
  for (const [key, value] of Object.entries(wanted)) {
    if (value === null) delete merged[key];
    else setOwn(merged, key, merge(value, own(live, key), own(before, key), keys, key));
  }
  return merged;
}

function lastApplied({ metadata }: KubeObject): unknown {
  try {
    return parseJson(own(metadata.annotations, LAST_APPLIED) ?? "{}");
  } catch {
    return {};
  }
}

/** As `kubectl apply`. An object that no server has stored is itself a manifest, which the new one replaces. */
export function applied(manifest: KubeObject, old: KubeObject): KubeObject {
  if (!old.metadata.resourceVersion) return replaced(manifest, old);
  const keys = isKubernetesGroup(groupOf(manifest.apiVersion ?? "")) ? MERGE_KEYS : {};
  return replaced(merge(manifest, cloneJson(old), lastApplied(old), keys) as KubeObject, old);
}
