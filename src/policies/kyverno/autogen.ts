// A policy for pods also judges workloads. Its expressions stay as written, and see the template as their object.
import { isObject, type JsonObject } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { MatchResources } from "../common/fields.ts";

const CONTROLLERS = {
  apps: ["daemonsets", "deployments", "replicasets", "statefulsets"],
  batch: ["cronjobs", "jobs"],
};

const isOnly = (names: readonly string[], name: string) => names.length === 1 && names[0] === name;

/** The constraints with a rule for the workloads, or `undefined` if they are not those of a policy for all pods. */
export function withWorkloads(
  given: MatchResources,
  chosen: readonly string[] | undefined,
): MatchResources | undefined {
  const [rule, second] = given.resourceRules ?? [];
  const { matchLabels = {}, matchExpressions = [] } = given.objectSelector ?? {};
  const narrowings = [Object.keys(matchLabels), matchExpressions, given.excludeResourceRules, rule?.resourceNames];
  if (!rule || second || narrowings.some((it) => it?.length)) return undefined;
  if (!isOnly(rule.apiGroups, "") || !isOnly(rule.apiVersions, "v1") || !isOnly(rule.resources, "pods"))
    return undefined;
  const added = Object.entries(CONTROLLERS).flatMap(([group, all]) => {
    const resources = all.filter((it) => chosen?.includes(it) ?? true);
    return resources.length > 0 ? { ...rule, apiGroups: [group], resources } : [];
  });
  return { ...given, resourceRules: [rule, ...added] };
}

const childOf = (parent: unknown, key: string): JsonObject =>
  isObject(parent) && isObject(parent[key]) ? parent[key] : {};

const templateOf = ({ kind, spec }: KubeObject) =>
  childOf(kind === "CronJob" ? childOf(childOf(spec, "jobTemplate"), "spec") : spec, "template");

/** It keeps the workload's kind, name and namespace. */
export function asPod(workload: KubeObject | null): KubeObject | null {
  if (!workload) return null;
  const [{ apiVersion, kind, metadata }, template] = [workload, templateOf(workload)];
  const own = { name: metadata.name, ...childOf(template, "metadata"), namespace: metadata.namespace };
  return { apiVersion, kind, metadata: own, spec: template.spec };
}

/** Edits the workload, whose template takes the pod's parts. */
export function putTemplate(workload: KubeObject, { metadata, spec }: KubeObject): void {
  const template = templateOf(workload);
  const { name, namespace } = childOf(template, "metadata");
  const kept = Object.entries({ ...metadata, name, namespace }).filter(([, value]) => value !== undefined);
  if (kept.length > 0 || template.metadata) template.metadata = Object.fromEntries(kept);
  template.spec = spec;
}

/** Why a change must wait for the workload's pods. */
export function whyUnchangeable({ resource, operation, object }: AdmissionRequest): string | undefined {
  if (resource.resource === "jobs" && operation === "UPDATE") return "a Job's template cannot change";
  // A Deployment would make ReplicaSets without end, looking for one with its own template.
  const owners = object?.metadata.ownerReferences ?? [];
  const isCopy = owners.some(({ controller, kind }) => controller && (kind === "Deployment" || kind === "CronJob"));
  return isCopy ? "its template is a copy of its owner's" : undefined;
}
