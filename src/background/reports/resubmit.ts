// A stored object as the request that would create it again, with the best guess at who would send it.
import { buildRequest, identityOf } from "../../admission/build-request.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { cloneJson, own } from "../../kube/json.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { MASTERS_GROUP, serviceAccountUsername } from "../../kube/rbac.ts";
import { CHOSEN_SCC, REQUIRED_SCC, SUBJECT_TYPE } from "../../plugins/openshift/scc/pod.ts";
import { CREATOR_ID } from "../../plugins/rancher/creator.ts";
import { ensure, fill, objectsAt } from "../../kube/defaults/fields.ts";
import { controllerOf } from "../../kube/defaults/workloads.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";

/** What exists is already counted in a quota's usage, so judging it again would charge it twice. */
export const COUNTED_ALREADY = ["quota.openshift.io/ClusterResourceQuota"];

export interface Creator {
  readonly user?: string;
  readonly groups?: readonly string[];
}

/** Whoever made the object had the rights to, or it would not be there. */
const ADMINISTRATOR = { user: "sluice:auditor", groups: [MASTERS_GROUP] };

function resubmitPod(pod: StoredObject, chosen?: Creator): Creator {
  const { annotations, namespace = "default" } = pod.metadata;
  const spec = ensure(pod, "spec");
  if (own(annotations, "kubernetes.io/config.mirror") !== undefined)
    return chosen ?? { user: `system:node:${String(spec.nodeName)}`, groups: ["system:nodes"] };
  // The scheduler sets it later, with a right that the pod's creator does not need.
  if (pod.metadata.resourceVersion) delete spec.nodeName;
  if (chosen) return chosen;

  const owner = objectsAt(pod, "metadata.ownerReferences").find(({ controller }) => controller === true);
  const controller = controllerOf(String(owner?.kind));
  if (controller) return { user: controller };
  if (annotations && own(annotations, SUBJECT_TYPE) === "user") {
    // Its SCC came from a user who is now unknown. What can be asked is whether it still fits that SCC.
    fill(annotations, { [REQUIRED_SCC]: own(annotations, CHOSEN_SCC) });
    return ADMINISTRATOR;
  }
  const account = typeof spec.serviceAccountName === "string" ? spec.serviceAccountName : "default";
  return { user: serviceAccountUsername(namespace, account) };
}

function creatorOf(object: StoredObject, chosen?: Creator): Creator {
  if (groupKind(object) === "/Pod") return resubmitPod(object, chosen);
  // Rancher's rules want the creator that an object names to be the requester.
  return chosen ?? { ...ADMINISTRATOR, user: own(object.metadata.annotations, CREATOR_ID) || ADMINISTRATOR.user };
}

/** `stored` is left as it is. */
export function recreationOf(served: ServedKind, stored: StoredObject, chosen?: Creator): AdmissionRequest {
  const object = cloneJson(stored);
  const { user, groups } = creatorOf(object, chosen);
  return buildRequest(served, identityOf(user, groups), object);
}

/** Not so a Job that has ended, or an old revision that its owner has scaled to nothing. */
export function makesMorePods(workload: StoredObject): boolean {
  const isOwned = objectsAt(workload, "metadata.ownerReferences").some(({ controller }) => controller === true);
  if (isOwned && objectsAt(workload, "spec")[0]?.replicas === 0) return false;
  const conditions = workload.kind === "Job" ? objectsAt(workload, "status.conditions") : [];
  return !conditions.some(({ type, status }) => status === "True" && (type === "Complete" || type === "Failed"));
}
