// Where each kind keeps its pod, and which of its containers a request changes.
import { expectShape, Refusal, shape, type AdmissionRequest, type KubeObject } from "../../../../sdk/index.ts";
import { own } from "../../../../kube/json.ts";
import { containerPath, containersOf, podWith } from "../../../../kube/pods.ts";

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

const podShape = podWith({}, { image: shape.string });
const anyObject = shape.map(shape.anything);
const withMetadata = shape.object({ metadata: shape.metadata });

function readWorkload(object: KubeObject, path: readonly string[], root: string) {
  let [part, label]: [unknown, string] = [object, root];
  for (const key of path) [part, label] = [own(expectShape(anyObject, part, label), key) ?? {}, `${label}.${key}`];
  const pod = expectShape(podShape, part, label);
  return {
    containers: containersOf(pod.spec, ["initContainers", "containers"]),
    allNamesLocal: [object, pod].some(({ metadata }) => own(metadata?.annotations, RESOLVE_NAMES) === "*"),
  };
}

/** The containers whose images are to be judged. `key` is `<group>/<resource>`. */
export function changedContainers({ object, oldObject }: AdmissionRequest, key: string) {
  // Its owner's template has been judged, and a rewrite here would set the two at odds.
  const isControlled = expectShape(withMetadata, object).metadata?.ownerReferences?.some((it) => it.controller);
  if (!object || isControlled) return { containers: [], allNamesLocal: false };
  const path = POD_PATHS.get(key);
  if (!path) throw new Refusal(`the image policy covers ${key}, which hold no pod to apply it to`);

  const { containers, allNamesLocal } = readWorkload(object, path, "object");
  const old = oldObject && readWorkload(oldObject, path, "oldObject");
  const kept = old?.allNamesLocal === allNamesLocal ? old.containers : [];
  const oldImages = new Map(kept.map(({ container }) => [container.name, container.image ?? ""]));
  return {
    allNamesLocal,
    containers: containers
      .filter(({ container }) => oldImages.get(container.name) !== (container.image ?? ""))
      .map((placed) => ({ container: placed.container, field: [...path, containerPath(placed), "image"].join(".") })),
  };
}
