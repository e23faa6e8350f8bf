// security.openshift.io/SecurityContextConstraint: admits a pod under an SCC, and gives it that SCC's defaults.
import { definePlugin, expectShape, Refusal, type AdmissionRequest } from "../../../sdk/index.ts";
import { CONTAINER_LISTS } from "../../../sdk/kube.ts";
import { andThen } from "../and-then.ts";
import { searchSccs, type Search } from "./choose.ts";
import { applyEdits, type Editable } from "./edits.ts";
import { explain } from "./explain.ts";
import {
  annotate,
  annotationOf,
  CHOSEN_SCC,
  podShape,
  REQUIRED_SCC,
  runsOnWindows,
  SUBJECT_TYPE,
  type Pod,
} from "./pod.ts";
import { sccReads, type SccContext } from "./policies.ts";
import type { Policy } from "./policy.ts";
import { changesOnlyBookkeeping } from "./updates.ts";
import { checkWindowsPod } from "./windows.ts";

const oldPodOf = (request: AdmissionRequest) => expectShape(podShape, request.oldObject, "oldObject");

/** `undefined` if the request needs no SCC. */
function podToJudge(request: AdmissionRequest): Pod | undefined {
  const pod = expectShape(podShape, request.object);
  if (runsOnWindows(pod)) return undefined;
  return request.operation === "UPDATE" && changesOnlyBookkeeping(pod, oldPodOf(request)) ? undefined : pod;
}

function editableBy({ operation, subResource }: AdmissionRequest): Editable {
  if (operation === "CREATE") return "everything";
  return subResource === "ephemeralcontainers" ? "ephemeralContainers" : "nothing";
}

function auditNames(context: SccContext, key: string, policies: readonly Policy[]): void {
  if (policies.length > 0) context.audit(key, policies.map(({ name }) => name).join(","));
}

function auditPassedOver(context: SccContext, { denied, tooRestrictive }: Search, suffix: string): void {
  auditNames(context, `scc-denied${suffix}`, denied);
  auditNames(context, `scc-too-restrictive${suffix}`, tooRestrictive);
}

export default definePlugin({
  rules: [
    {
      apiGroups: [""],
      apiVersions: ["v1"],
      resources: ["pods", "pods/ephemeralcontainers", "pods/resize"],
      operations: ["CREATE", "UPDATE"],
    },
  ],
  reads: sccReads,
  authorizes: true,
  changes: [
    "metadata.annotations",
    "spec.securityContext",
    ...CONTAINER_LISTS.map((list) => `spec.${list}.securityContext`),
  ],

  mutate(request, context) {
    const pod = podToJudge(request);
    if (!pod) return;
    const updating = request.operation === "UPDATE";
    if (updating && annotationOf(pod, REQUIRED_SCC) !== annotationOf(oldPodOf(request), REQUIRED_SCC)) {
      throw new Refusal(`metadata.annotations[${REQUIRED_SCC}] cannot change once the pod exists`);
    }
    return andThen(searchSccs(request, context, { pod, editable: editableBy(request) }), (search) => {
      auditPassedOver(context, search, "");
      if (!search.choice) return context.deny(explain(search));
      const { policy, subject, edits } = search.choice;
      applyEdits(pod, edits);
      annotate(pod, CHOSEN_SCC, policy.name);
      annotate(pod, SUBJECT_TYPE, subject.type);
    });
  },

  // The guard: other webhooks have had their turn, and the pod must now fit an SCC as it stands.
  validate(request, context) {
    const pod = podToJudge(request);
    if (!pod && request.operation === "UPDATE") return;
    if (!pod) return checkWindowsPod(request, context, expectShape(podShape, request.object));
    const required = annotationOf(pod, REQUIRED_SCC);
    const hint = annotationOf(pod, CHOSEN_SCC);
    if (required && required !== hint) {
      throw new Refusal(
        `the pod requires the SCC ${JSON.stringify(required)}, but metadata.annotations[${CHOSEN_SCC}] is ${JSON.stringify(hint)}`,
      );
    }
    return andThen(searchSccs(request, context, { pod, editable: "nothing", hint }), (search) => {
      auditPassedOver(context, search, "-validation");
      if (search.choice) context.audit("scc-chosen", search.choice.policy.name);
      else context.deny(explain(search));
    });
  },
});
