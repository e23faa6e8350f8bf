// The defaults that an SCC would give a pod. They are kept beside the pod, so that trying an SCC copies nothing.
import { stringifyJson } from "../../../sdk/index.ts";
import { containerPath, type ContainerSecurityContext, type PodSecurityContext } from "../../../sdk/kube.ts";
import { annotate, type Placed, type Pod } from "./pod.ts";
import { POD_SECCOMP } from "./strategies/seccomp.ts";

/** In each security context here, a field replaces the pod's and `null` removes it. None repeats what the pod has. */
export interface Edits {
  seccompAnnotation: string | undefined;
  pod: PodSecurityContext | undefined;
  readonly containers: { readonly placed: Placed; readonly fields: ContainerSecurityContext }[];
}

/** What a request may still change in a pod. */
export type Editable = "everything" | "ephemeralContainers" | "nothing";

const isFixed = (placed: Placed, editable: Editable) => editable !== placed.list;

export function mayApply({ seccompAnnotation, pod, containers }: Edits, editable: Editable): boolean {
  if (editable === "everything") return true;
  return seccompAnnotation === undefined && !pod && !containers.some(({ placed }) => isFixed(placed, editable));
}

function describeFields(path: string, fields: object): string[] {
  return Object.entries(fields).map(
    ([field, value]) =>
      `${path}.securityContext.${field} must be ${value === null ? "left out" : `set to ${stringifyJson(value)}`}`,
  );
}

/** Names the edits that `mayApply` objects to. */
export function describeFixed({ seccompAnnotation, pod, containers }: Edits, editable: Editable): string[] {
  return [
    ...(seccompAnnotation ? [`metadata.annotations[${POD_SECCOMP}] must be set to ${seccompAnnotation}`] : []),
    ...describeFields("spec", pod ?? {}),
    ...containers.flatMap(({ placed, fields }) =>
      isFixed(placed, editable) ? describeFields(containerPath(placed), fields) : [],
    ),
  ];
}

function overlay<T extends PodSecurityContext | ContainerSecurityContext>(own: T | null | undefined, fields: T): T {
  const merged = own ? Object.assign(own, fields) : fields;
  if (fields.seccompProfile === null) delete merged.seccompProfile;
  return merged;
}

/** The edits become part of the pod, so they serve once. */
export function applyEdits(pod: Pod, edits: Edits): void {
  if (edits.seccompAnnotation !== undefined) annotate(pod, POD_SECCOMP, edits.seccompAnnotation);
  if (edits.pod) {
    const spec = (pod.spec ??= {});
    spec.securityContext = overlay(spec.securityContext, edits.pod);
  }
  for (const { placed, fields } of edits.containers) {
    placed.container.securityContext = overlay(placed.container.securityContext, fields);
  }
}
