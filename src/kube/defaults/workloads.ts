// Workloads: their defaults, and the pods that their controllers create.
import { groupKind } from "../state-kinds.ts";
import { cloneJson, own, type JsonObject } from "../json.ts";
import type { KubeObject, ObjectMeta } from "../objects.ts";
import { serviceAccountUsername } from "../rbac.ts";
import { append, ensure, fill, objectsAt, omitZero } from "./fields.ts";
import { defaultClaimSpec, defaultPodSpec } from "./pod-defaults.ts";

/** Stands for the part of a name or label that a controller works out, so that results repeat. */
export const PLACEHOLDER = "xxxxx";

export const PLACEHOLDER_UID = "00000000-0000-0000-0000-000000000000";

interface Workload {
  /** The path to the pod template. */
  readonly template: string;
  /** The kind that owns the pods. */
  readonly owner: readonly [apiVersion: string, kind: string];
  readonly setDefaults?: (spec: JsonObject) => void;
  /** What the controller adds to a pod, given the name of its owner. */
  readonly finish?: (pod: KubeObject, owner: string, workload: KubeObject) => void;
}

const CONTROLLERS: Readonly<Record<string, string>> = {
  ReplicaSet: "replicaset-controller",
  ReplicationController: "replication-controller",
  StatefulSet: "statefulset-controller",
  DaemonSet: "daemon-set-controller",
  Job: "job-controller",
};

/** The user that creates the pods of an owner of this kind. */
export function controllerOf(ownerKind: string): string | undefined {
  const account = own(CONTROLLERS, ownerKind);
  return account && serviceAccountUsername("kube-system", account);
}

const label = (pod: KubeObject, labels: JsonObject) => fill(ensure(ensure(pod, "metadata"), "labels"), labels);

function defaultStrategy(strategy: JsonObject, rollingUpdate: JsonObject): void {
  fill(strategy, { type: "RollingUpdate" });
  if (strategy.type === "RollingUpdate") fill(ensure(strategy, "rollingUpdate"), rollingUpdate);
}

function defaultJob(spec: JsonObject): void {
  if (spec.parallelism === undefined) fill(spec, { completions: 1, parallelism: 1 });
  fill(spec, {
    backoffLimit: spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1,
    completionMode: "NonIndexed",
    suspend: false,
    manualSelector: false,
    podReplacementPolicy: spec.podFailurePolicy ? "Failed" : "TerminatingOrFailed",
  });
}

function finishJobPod(pod: KubeObject, job: string): void {
  for (const prefix of ["", "batch.kubernetes.io/"])
    label(pod, { [`${prefix}job-name`]: job, [`${prefix}controller-uid`]: PLACEHOLDER_UID });
  append(ensure(pod, "metadata"), "finalizers", "batch.kubernetes.io/job-tracking");
}

function finishStatefulPod(pod: KubeObject, set: string, workload: KubeObject): void {
  const name = (pod.metadata.name = `${set}-0`);
  label(pod, {
    "statefulset.kubernetes.io/pod-name": name,
    "apps.kubernetes.io/pod-index": "0",
    "controller-revision-hash": `${set}-${PLACEHOLDER}`,
  });
  const claims = objectsAt(workload, "spec.volumeClaimTemplates.metadata").map((claim) => ({
    name: claim.name,
    persistentVolumeClaim: { claimName: `${String(claim.name)}-${name}` },
  }));
  const spec = ensure(pod, "spec");
  const others = objectsAt(spec, "volumes").filter((volume) => !claims.some((claim) => claim.name === volume.name));
  Object.assign(spec, { hostname: name, volumes: [...claims, ...others] });
  fill(spec, { subdomain: objectsAt(workload, "spec")[0]?.serviceName });
}

function finishDaemonPod(pod: KubeObject): void {
  label(pod, { "controller-revision-hash": PLACEHOLDER, "pod-template-generation": "1" });
  const spec = ensure(pod, "spec");
  const tolerate = (effect: string, ...taints: string[]) =>
    append(
      spec,
      "tolerations",
      ...taints.map((it) => ({ key: `node.kubernetes.io/${it}`, operator: "Exists", effect })),
    );
  tolerate("NoExecute", "not-ready", "unreachable");
  tolerate("NoSchedule", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable");
  if (spec.hostNetwork) tolerate("NoSchedule", "network-unavailable");
}

const template = "spec.template";

const WORKLOADS: Readonly<Record<string, Workload>> = {
  "apps/Deployment": {
    template,
    owner: ["apps/v1", "ReplicaSet"],
    setDefaults(spec) {
      fill(spec, { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 });
      defaultStrategy(ensure(spec, "strategy"), { maxUnavailable: "25%", maxSurge: "25%" });
    },
    finish: (pod) => label(pod, { "pod-template-hash": PLACEHOLDER }),
  },
  "apps/ReplicaSet": { template, owner: ["apps/v1", "ReplicaSet"], setDefaults: (spec) => fill(spec, { replicas: 1 }) },
  "apps/StatefulSet": {
    template,
    owner: ["apps/v1", "StatefulSet"],
    setDefaults(spec) {
      fill(spec, { replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: "OrderedReady", serviceName: "" });
      fill(ensure(spec, "persistentVolumeClaimRetentionPolicy"), { whenDeleted: "Retain", whenScaled: "Retain" });
      const strategy = ensure(spec, "updateStrategy");
      if (!strategy.type || strategy.rollingUpdate) defaultStrategy(strategy, { partition: 0 });
      objectsAt(spec, "volumeClaimTemplates.spec").forEach(defaultClaimSpec);
    },
    finish: finishStatefulPod,
  },
  "apps/DaemonSet": {
    template,
    owner: ["apps/v1", "DaemonSet"],
    setDefaults(spec) {
      fill(spec, { revisionHistoryLimit: 10 });
      defaultStrategy(ensure(spec, "updateStrategy"), { maxUnavailable: 1, maxSurge: 0 });
    },
    finish: finishDaemonPod,
  },
  "batch/Job": { template, owner: ["batch/v1", "Job"], setDefaults: defaultJob, finish: finishJobPod },
  "batch/CronJob": {
    template: "spec.jobTemplate.spec.template",
    owner: ["batch/v1", "Job"],
    setDefaults(spec) {
      fill(spec, {
        concurrencyPolicy: "Allow",
        suspend: false,
        successfulJobsHistoryLimit: 3,
        failedJobsHistoryLimit: 1,
      });
      fill(objectsAt(spec, "jobTemplate"), { metadata: {} });
    },
    finish: finishJobPod,
  },
  "/ReplicationController": {
    template,
    owner: ["v1", "ReplicationController"],
    setDefaults: (spec) => fill(spec, { replicas: 1, selector: objectsAt(spec, "template.metadata.labels")[0] }),
  },
  "apps.openshift.io/DeploymentConfig": { template, owner: ["v1", "ReplicationController"] },
};

export const templatePathOf = (object: Pick<KubeObject, "apiVersion" | "kind">) =>
  own(WORKLOADS, groupKind(object))?.template;

export function defaultWorkload(object: KubeObject): void {
  const workload = own(WORKLOADS, groupKind(object));
  if (!workload?.setDefaults) return;
  workload.setDefaults(ensure(object, "spec"));
  for (const it of objectsAt(object, workload.template)) {
    omitZero(ensure(it, "metadata"), "labels annotations");
    defaultPodSpec(ensure(it, "spec"));
  }
  // These two take the labels of their pods if they have none.
  if (object.kind === "Job" || object.kind === "ReplicationController")
    fill(ensure(object, "metadata"), { labels: objectsAt(object, "spec.template.metadata.labels")[0] });
}

/** The first pod that a workload's controller would create, and as whom. */
export function podOf(object: KubeObject): { pod: KubeObject; user: string | undefined } | undefined {
  const workload = own(WORKLOADS, groupKind(object));
  const [found] = workload ? objectsAt(object, workload.template) : [];
  if (!workload || !found) return undefined;
  const { metadata, spec } = cloneJson(found) as { metadata?: ObjectMeta; spec?: unknown };
  const [apiVersion, kind] = workload.owner;
  const { name = `${object.metadata.generateName}${PLACEHOLDER}`, namespace } = object.metadata;
  const owner = kind === object.kind ? name : `${name}-${PLACEHOLDER}`;
  const reference = { apiVersion, kind, name: owner, uid: PLACEHOLDER_UID, controller: true, blockOwnerDeletion: true };
  const { labels, annotations, finalizers } = metadata ?? {};
  const pod: KubeObject = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { generateName: `${owner}-`, namespace, ownerReferences: [reference] },
    spec,
  };
  fill(ensure(pod, "metadata"), { labels, annotations, finalizers });
  workload.finish?.(pod, owner, object);
  return { pod, user: controllerOf(kind) };
}
