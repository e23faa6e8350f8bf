// What an update can bring to a pod that exists.
import { expectShape, shape, type AdmissionRequest } from "../../sdk/index.ts";
import { CONTAINER_LISTS, podWith } from "../../sdk/kube.ts";
import { NONE, type Container, type Pod } from "./pod.ts";

const imagesShape = podWith({}, { image: shape.string });

/**
 * Whether the update adds a container or changes an image. Any other passes unjudged, so that a pod from before the
 * policy can still be labelled, scheduled and rid of its finalizers.
 */
export function runsNewCode({ object, oldObject }: AdmissionRequest): boolean {
  const { spec } = expectShape(imagesShape, object);
  const { spec: oldSpec } = expectShape(imagesShape, oldObject, "oldObject");
  return CONTAINER_LISTS.some((list) => {
    const containers = spec?.[list] ?? NONE;
    const before = oldSpec?.[list] ?? NONE;
    if (list !== "ephemeralContainers") {
      return containers.length !== before.length || containers.some(({ image }, at) => image !== before[at]?.image);
    }
    if (containers.length === 0) return false;
    // The API server lets these change places.
    const images = new Map(before.map(({ name, image }) => [name, image]));
    return containers.some(({ name, image }) => !images.has(name) || images.get(name) !== image);
  });
}

export function addedEphemeralContainers(pod: Pod, oldObject: unknown): Set<Container> {
  const { spec: oldSpec } = expectShape(imagesShape, oldObject, "oldObject");
  const known = new Set(oldSpec?.ephemeralContainers?.map(({ name }) => name));
  return new Set(pod.spec?.ephemeralContainers?.filter(({ name }) => !known.has(name)));
}
