// What every format of `sluice review` prints from.
import { qualifiedName } from "../../kube/objects.ts";
import type { Admission } from "../admit.ts";
import type { Judged } from "./apply-set.ts";
import type { Broken } from "./inputs.ts";

export interface Report {
  readonly judged: readonly Judged[];
  readonly broken: readonly Broken[];
  /** Admitted manifests that `judged` leaves out. */
  readonly unlisted: number;
}

export const verdictOf = ({ allowed, fault, isUnjudged }: Admission) =>
  allowed ? "admitted" : isUnjudged ? "unjudged" : fault ? "failed" : "refused";

export function summaryOf({ judged, broken, unlisted }: Report) {
  const summary = { admitted: unlisted, refused: 0, failed: 0, unjudged: 0, broken: broken.length };
  for (const { admission } of judged) summary[verdictOf(admission)]++;
  return summary;
}

/** An AdmissionReview's own `kind` and objects are not checked, so nothing here relies on their types. */
export function subjectOf({ request }: Admission) {
  const { group, version, resource } = request.resource;
  const metadata = (request.object ?? request.oldObject)?.metadata;
  return {
    apiVersion: group ? `${group}/${version}` : version,
    kind: String(request.kind?.kind ?? resource),
    namespace: resource === "namespaces" && !group ? undefined : request.namespace,
    name: String(request.name || metadata?.name || metadata?.generateName || ""),
  };
}

/** Such as `Pod shop/web`, or `Pod of Deployment shop/web`. */
export function titleOf({ admission, podOf }: Judged): string {
  const { kind, name, namespace } = subjectOf(podOf ?? admission);
  return `${podOf ? `${subjectOf(admission).kind} of ` : ""}${kind} ${qualifiedName(name, namespace)}`;
}

export const placeOf = ({ file, line, column }: Omit<Broken, "message">) =>
  [file, line, column].filter(Boolean).join(":");
