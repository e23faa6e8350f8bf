// The parts of a pod that SCCs govern.
import { shape } from "../../../sdk/index.ts";
import { containerSecurityContext, podSecurityContext, podWith, type PlacedContainer } from "../../../sdk/kube.ts";
import { volume } from "./strategies/volumes.ts";

/** Names the SCC that admitted the pod. Anyone can write it, so it is never more than a hint. */
export const CHOSEN_SCC = "openshift.io/scc";
/** Names the only SCC that may admit the pod. */
export const REQUIRED_SCC = "openshift.io/required-scc";
export const SUBJECT_TYPE = "security.openshift.io/validated-scc-subject-type";

export const podShape = podWith(
  {
    os: shape.object({ name: shape.string }),
    serviceAccountName: shape.string,
    serviceAccount: shape.string,
    hostNetwork: shape.boolean,
    hostPID: shape.boolean,
    hostIPC: shape.boolean,
    hostUsers: shape.boolean,
    securityContext: podSecurityContext,
    volumes: shape.list(volume),
  },
  { securityContext: containerSecurityContext, ports: shape.list(shape.object({ hostPort: shape.integer })) },
);

export type Pod = shape.Infer<typeof podShape>;
export type PodSpec = NonNullable<Pod["spec"]>;
export type Placed = PlacedContainer<NonNullable<PodSpec["containers"]>[number]>;

export const annotationOf = (pod: Pod, key: string): string => pod.metadata?.annotations?.[key] ?? "";

export function annotate(pod: Pod, key: string, value: string): void {
  ((pod.metadata ??= {}).annotations ??= {})[key] = value;
}

/** SCCs are made of Linux settings, so Windows pods are outside them. */
export const runsOnWindows = (pod: Pod): boolean => pod.spec?.os?.name === "windows";
