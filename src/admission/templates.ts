// What pod policies find in a workload's template: its pod is made up, and taken through both phases as a dry run.
import { setDefaults } from "../kube/defaults/defaults.ts";
import { PLACEHOLDER, podOf } from "../kube/defaults/workloads.ts";
import { equalJson, isObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { resultOf, type PolicyResult } from "./result.ts";
import type { Link } from "./supervisor.ts";

const CONTROLLER_GROUPS = ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"];

/** Runs a phase past every refusal, with the policies that `takes` picks. */
export type Hear = (phase: Phase, request: AdmissionRequest, takes: (link: Link) => boolean) => Promise<PolicyResult[]>;

function templateOf(workload: KubeObject | null): unknown {
  const { template, jobTemplate } = isObject(workload?.spec) ? workload.spec : {};
  return isObject(jobTemplate) ? templateOf(jobTemplate as KubeObject) : template;
}

function podRequestFor({
  object,
  oldObject,
  uid,
  namespace,
  userInfo,
}: AdmissionRequest): AdmissionRequest | undefined {
  if (!object?.metadata || equalJson(templateOf(object), templateOf(oldObject))) return undefined;
  const { pod, user } = podOf({ ...object, metadata: { ...object.metadata, namespace } }) ?? {};
  if (!pod || !isObject(pod.spec)) return undefined;
  pod.spec.serviceAccountName ??= "default";
  setDefaults(pod);
  return {
    uid,
    kind: { group: "", version: "v1", kind: "Pod" },
    resource: { group: "", version: "v1", resource: "pods" },
    namespace,
    operation: "CREATE",
    userInfo: user ? { username: user, groups: [...CONTROLLER_GROUPS] } : userInfo,
    object: pod,
    oldObject: null,
    dryRun: true,
  };
}

/** `undefined` where the request leaves the template as it was. */
export function hearTemplate(
  workload: AdmissionRequest,
  policies: ReadonlySet<string>,
  hear: Hear,
): Promise<PolicyResult[]> | undefined {
  const request = podRequestFor(workload);
  if (!request) return undefined;
  return hear("mutate", request, ({ mode }) => mode === "enforce").then(async (mutators) => {
    const metadata = request.object?.metadata ?? {};
    request.name = metadata.name ??= `${metadata.generateName}${PLACEHOLDER}`;
    return [...mutators, ...(await hear("validate", request, ({ name }) => policies.has(name)))];
  });
}

/** A policy's findings on the pod, as its result for the workload. */
export function templateResult(link: Link, heard: readonly PolicyResult[]): PolicyResult {
  const own = heard.filter(({ policy }) => policy.name === link.name);
  const found = own.find(({ code }) => code !== undefined);
  if (!found) {
    const warnings = own.flatMap((it) => (it.phase === "validate" ? it.warnings : [])).map((it) => `its pods: ${it}`);
    return { ...resultOf(link, "validate", own.some(({ ms }) => ms !== undefined) ? "passed" : "skipped"), warnings };
  }
  if (found.fault) return { ...found, policy: link, phase: "validate", warnings: [] };
  const outcome = link.mode === "enforce" ? "refused" : "would-refuse";
  return { ...resultOf(link, "validate", outcome, `its pods: ${found.messages.join("; ")}`), code: found.code };
}
