import { expectShape, shape, type KubeObject } from "../../../../sdk/index.ts";
import { containersOf, own } from "../../../../sdk/kube.ts";
import { ONE } from "../amounts.ts";
import { hasClassIn, type Meter, type Scope } from "../meter.ts";
import { POD_FIELDS, podShape, podTotal, type Pod } from "./pod-totals.ts";

const COMPUTE = new Set(["cpu", "memory", "ephemeral-storage"]);

/** Under a quota on one of these, every container must state it. */
const MUST_STATE = /^(?:(requests|limits)\.)?(cpu|memory)$/;

const isExtended = (name: string) => name.includes("/") && !name.includes("kubernetes.io/");

export function isPodResource(name: string): boolean {
  const [, side, resource = name] = /^(requests|limits)\.(.*)$/.exec(name) ?? [];
  if (COMPUTE.has(resource)) return true;
  return (side !== "limits" && resource.startsWith("hugepages-")) || (side === "requests" && isExtended(resource));
}

/** A pod on a lost node stays in the API for ever, so its quota is freed once its grace period has passed. */
function hasEnded({ metadata, status }: Pod): boolean {
  if (status?.phase === "Succeeded" || status?.phase === "Failed") return true;
  const { deletionTimestamp, deletionGracePeriodSeconds: grace } = metadata ?? {};
  return (
    deletionTimestamp != null && grace != null && Date.now() > Date.parse(deletionTimestamp) + Number(grace) * 1000
  );
}

function usageOf(pod: Pod) {
  const usage = new Map([["count/pods", ONE]]);
  if (hasEnded(pod)) return usage;
  usage.set("pods", ONE);
  for (const [name, amount] of podTotal(pod, "requests")) {
    if (COMPUTE.has(name) || name.startsWith("hugepages-")) usage.set(name, amount);
    if (isPodResource(`requests.${name}`)) usage.set(`requests.${name}`, amount);
  }
  for (const [name, amount] of podTotal(pod, "limits")) if (COMPUTE.has(name)) usage.set(`limits.${name}`, amount);
  return usage;
}

const hasDeadline = ({ spec }: Pod) => (spec?.activeDeadlineSeconds ?? -1) >= 0;

function isBestEffort(pod: Pod): boolean {
  if (pod.status?.qosClass) return pod.status.qosClass === "BestEffort";
  const bare = { spec: { ...pod.spec, overhead: null } };
  return [podTotal(bare, "requests"), podTotal(bare, "limits")].every(
    (total) => total.get("cpu")?.sign() !== 1 && total.get("memory")?.sign() !== 1,
  );
}

function looksAcrossNamespaces({ spec }: Pod): boolean {
  return [spec?.affinity?.podAffinity, spec?.affinity?.podAntiAffinity]
    .flatMap((affinity) => [
      ...(affinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((it) => it.podAffinityTerm),
    ])
    .some((term) => Boolean(term?.namespaces?.length) || term?.namespaceSelector != null);
}

function isIn(pod: Pod, scope: Scope): boolean {
  switch (scope.scopeName ?? "") {
    case "Terminating":
      return hasDeadline(pod);
    case "NotTerminating":
      return !hasDeadline(pod);
    case "BestEffort":
      return isBestEffort(pod);
    case "NotBestEffort":
      return !isBestEffort(pod);
    case "PriorityClass":
      return hasClassIn(scope, [pod.spec?.priorityClassName]);
    case "CrossNamespacePodAffinity":
      return looksAcrossNamespaces(pod);
    default:
      return false;
  }
}

function lacking({ spec }: Pod, resource: string): string[] {
  const [, side, name] = MUST_STATE.exec(resource) ?? [];
  const statedForPod = Object.keys({ ...spec?.resources?.requests, ...spec?.resources?.limits }).length > 0;
  if (name === undefined || statedForPod) return [];
  return containersOf(spec, ["initContainers", "containers"])
    .filter(({ container }) => own(container.resources?.[side === "limits" ? side : "requests"], name) === undefined)
    .map(({ container }) => container.name ?? "");
}

const deadlineShape = shape.object({ spec: shape.object({ activeDeadlineSeconds: shape.integer }) });

const isTerminating = (object: KubeObject) => hasDeadline(expectShape(deadlineShape, object));

export const podMeter: Meter = {
  fields: POD_FIELDS,
  read(object) {
    const pod = expectShape(podShape, object);
    return { usage: usageOf(pod), isIn: (scope) => isIn(pod, scope), lacking: (resource) => lacking(pod, resource) };
  },
  // A deadline moves a pod from one scope to another. Its resources change only through a subresource.
  mayGrow: (object, oldObject) => isTerminating(object) !== isTerminating(oldObject),
};
