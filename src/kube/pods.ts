// Pods: the shapes of their parts, and one walk over all three lists of containers.
import * as shape from "./shape.ts";

type Fields = Record<string, shape.Shape<unknown>>;

/** The shape of a pod with these fields in its spec and in each container, so that a rule checks only what it reads. */
export function podWith<Spec extends Fields, Container extends Fields>(spec: Spec, container: Container) {
  const containers = shape.list(shape.object({ name: shape.string, ...container }));
  return shape.object({
    metadata: shape.object({ annotations: shape.stringMap }),
    spec: shape.object({ ...spec, initContainers: containers, containers, ephemeralContainers: containers }),
  });
}

export const seLinuxOptions = shape.object({
  user: shape.string,
  role: shape.string,
  type: shape.string,
  level: shape.string,
});

const seccompProfile = shape.object({ type: shape.string, localhostProfile: shape.string });

const capabilities = shape.object({ add: shape.strings, drop: shape.strings });

/** A container inherits these from its pod. */
const inherited = { runAsUser: shape.integer, runAsNonRoot: shape.boolean, seLinuxOptions, seccompProfile };

export const podSecurityContext = shape.object({
  ...inherited,
  fsGroup: shape.integer,
  supplementalGroups: shape.list(shape.integer),
  sysctls: shape.list(shape.object({ name: shape.string })),
});

export const containerSecurityContext = shape.object({
  ...inherited,
  capabilities,
  privileged: shape.boolean,
  allowPrivilegeEscalation: shape.boolean,
  readOnlyRootFilesystem: shape.boolean,
});

export type SeLinuxOptions = shape.Infer<typeof seLinuxOptions>;
export type SeccompProfile = shape.Infer<typeof seccompProfile>;
export type Capabilities = shape.Infer<typeof capabilities>;
export type PodSecurityContext = shape.Infer<typeof podSecurityContext>;
export type ContainerSecurityContext = shape.Infer<typeof containerSecurityContext>;

export const CONTAINER_LISTS = ["initContainers", "containers", "ephemeralContainers"] as const;

export type ContainerList = (typeof CONTAINER_LISTS)[number];

/** A container, and where its pod has it. */
export interface PlacedContainer<Container> {
  readonly container: Container;
  readonly list: ContainerList;
  readonly index: number;
}

/** The containers of a pod's spec, in the order in which they start. */
export function containersOf<Container>(
  spec: { readonly [List in ContainerList]?: readonly Container[] | null } | null | undefined,
  lists: readonly ContainerList[] = CONTAINER_LISTS,
): PlacedContainer<Container>[] {
  const placed: PlacedContainer<Container>[] = [];
  for (const list of lists) spec?.[list]?.forEach((container, index) => placed.push({ container, list, index }));
  return placed;
}

/** Such as `spec.initContainers[0]`. */
export function containerPath({ list, index }: PlacedContainer<unknown>): string {
  return `spec.${list}[${index}]`;
}
