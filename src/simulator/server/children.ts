// What controllers create for a workload on the way to its pod.
import { ensure, fill, objectsAt } from "../../kube/defaults/fields.ts";
import { PLACEHOLDER, PLACEHOLDER_UID } from "../../kube/defaults/workloads.ts";
import { cloneJson, own, parseJson, stringifyJson, type JsonObject } from "../../kube/json.ts";
import type { KubeObject, ObjectMeta } from "../../kube/objects.ts";
import { serviceAccountUsername } from "../../kube/rbac.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { LAST_APPLIED } from "./updates.ts";

export interface Child {
  readonly object: KubeObject;
  readonly user: string | undefined;
}

const HASH = { "pod-template-hash": PLACEHOLDER };

const controller = (name: string) => serviceAccountUsername("kube-system", `${name}-controller`);

const nameOf = ({ metadata }: KubeObject) => metadata.name ?? `${metadata.generateName}${PLACEHOLDER}`;

function ownedBy(parent: KubeObject, { labels, annotations }: ObjectMeta): ObjectMeta {
  const { apiVersion = "", kind = "", metadata } = parent;
  const [name, uid] = [nameOf(parent), metadata.uid ?? PLACEHOLDER_UID];
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
  return { name: `${name}-${PLACEHOLDER}`, namespace: metadata.namespace, labels, annotations, ownerReferences };
}

function replicaSetOf(deployment: KubeObject): Child[] {
  const { replicas, minReadySeconds, selector = {}, template } = ensure(deployment, "spec");
  if (!template) return [];
  const spec = { replicas, minReadySeconds, selector, template };
  const labels = ensure(ensure(ensure(spec, "template"), "metadata"), "labels");
  fill([labels, ensure(ensure(spec, "selector"), "matchLabels")], HASH);
  const { [LAST_APPLIED]: _, ...inherited } = deployment.metadata.annotations ?? {};
  const annotations = { "deployment.kubernetes.io/revision": "1", ...inherited };
  const metadata = ownedBy(deployment, { labels: { ...labels } as ObjectMeta["labels"], annotations });
  return [{ object: { apiVersion: "apps/v1", kind: "ReplicaSet", metadata, spec }, user: controller("deployment") }];
}

const jobOf = (cronJob: KubeObject): Child[] =>
  objectsAt(cronJob, "spec.jobTemplate").map(({ metadata, spec }) => ({
    object: { apiVersion: "batch/v1", kind: "Job", metadata: ownedBy(cronJob, metadata ?? {}), spec },
    user: controller("cronjob"),
  }));

function claimsOf(set: KubeObject): Child[] {
  return objectsAt(set, "spec.volumeClaimTemplates").map((template) => {
    const { name, labels, annotations } = ensure(template, "metadata") as ObjectMeta;
    const metadata: JsonObject = {
      name: `${name}-${nameOf(set)}-0`,
      namespace: set.metadata.namespace,
      labels: { ...labels, ...objectsAt(set, "spec.selector.matchLabels")[0] },
      annotations,
    };
    const object = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec: template.spec };
    return { object, user: controller("statefulset") };
  });
}

const MAKERS = {
  "apps/Deployment": { group: "apps", resource: "replicasets", make: replicaSetOf },
  "batch/CronJob": { group: "batch", resource: "jobs", make: jobOf },
  "apps/StatefulSet": { group: "", resource: "persistentvolumeclaims", make: claimsOf },
};

/** The resource that comes between a workload of this kind and its pods. */
export const childResourceOf = (kind: Pick<KubeObject, "apiVersion" | "kind">) => own(MAKERS, groupKind(kind));

/** A Deployment's ReplicaSet, a CronJob's Job, or the claims of a StatefulSet's first pod. */
export const childrenOf = (workload: KubeObject): Child[] =>
  // Through JSON, which drops what is undefined.
  parseJson(stringifyJson(childResourceOf(workload)?.make(cloneJson(workload)) ?? [])) as Child[];
