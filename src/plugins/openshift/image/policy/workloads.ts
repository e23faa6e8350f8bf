// Where each kind keeps its pod, and which of its images a request changes.
import { expectShape, Refusal, shape, type AdmissionRequest, type KubeObject } from "../../../../sdk/index.ts";
import { containerPath, containersOf, own, podWith } from "../../../../sdk/kube.ts";

const RESOLVE_NAMES = "alpha.image.policy.openshift.io/resolve-names";

const TEMPLATE = ["spec", "template"];

const POD_PATHS = new Map<string, readonly string[]>([
  ["/pods", []],
  ["/podtemplates", ["template"]],
  ["/replicationcontrollers", TEMPLATE],
  ["apps/daemonsets", TEMPLATE],
  ["apps/deployments", TEMPLATE],
  ["apps/replicasets", TEMPLATE],
  ["apps/statefulsets", TEMPLATE],
  ["batch/jobs", TEMPLATE],
  ["batch/cronjobs", ["spec", "jobTemplate", ...TEMPLATE]],
  ["apps.openshift.io/deploymentconfigs", TEMPLATE],
]);

const volume = shape.object({ name: shape.string, image: shape.object({ reference: shape.string }) });
const podShape = podWith({ volumes: shape.list(volume) }, { image: shape.string });
const anyObject = shape.map(shape.anything);
const withMetadata = shape.object({ metadata: shape.metadata });

const isControlled = (object: KubeObject) =>
  expectShape(withMetadata, object).metadata?.ownerReferences?.some(({ controller }) => controller);

export interface ImageUse {
  /** Finds the same use in the object before an update. */
  readonly id: string;
  readonly image: string;
  readonly field: string;
  /** Absent where the image must stay as it is written. */
  readonly rewritable?: { image?: string | null };
}

function readWorkload(object: KubeObject, path: readonly string[], root: string, isDebugging: boolean) {
  let [part, label]: [unknown, string] = [object, root];
  for (const key of path) [part, label] = [own(expectShape(anyObject, part, label), key) ?? {}, `${label}.${key}`];
  const pod = expectShape(podShape, part, label);
  // A rewrite would set the object at odds with its owner's template, which has no ephemeral containers.
  const isFixed = !isDebugging && isControlled(object);
  const lists = isDebugging ? (["ephemeralContainers"] as const) : (["initContainers", "containers"] as const);
  const uses = containersOf(pod.spec, lists).map((placed): ImageUse => ({
    id: `container ${placed.container.name}`,
    image: placed.container.image ?? "",
    field: [...path, containerPath(placed), "image"].join("."),
    rewritable: isFixed ? undefined : placed.container,
  }));
  pod.spec?.volumes?.forEach(({ name, image }, at) => {
    if (!image?.reference) return;
    const field = [...path, `spec.volumes[${at}].image.reference`].join(".");
    uses.push({ id: `volume ${name}`, image: image.reference, field });
  });
  return {
    uses,
    allNamesLocal: [object, pod].some(({ metadata }) => own(metadata?.annotations, RESOLVE_NAMES) === "*"),
  };
}

/** The images that are to be judged. `key` is `<group>/<resource>`. */
export function changedImages({ object, oldObject, subResource }: AdmissionRequest, key: string) {
  const path = POD_PATHS.get(key);
  if (!object || (!path && isControlled(object))) return { uses: [], allNamesLocal: false };
  if (!path) throw new Refusal(`the image policy covers ${key}, which hold no pod to apply it to`);

  const isDebugging = subResource === "ephemeralcontainers";
  const { uses, allNamesLocal } = readWorkload(object, path, "object", isDebugging);
  const old = oldObject && readWorkload(oldObject, path, "oldObject", isDebugging);
  const kept = old?.allNamesLocal === allNamesLocal ? old.uses : [];
  const oldImages = new Map(kept.map(({ id, image }) => [id, image]));
  return { allNamesLocal, uses: uses.filter(({ id, image }) => oldImages.get(id) !== image) };
}
