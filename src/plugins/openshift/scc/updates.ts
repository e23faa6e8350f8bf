// Updates that need no SCC. The garbage collector and the network plugin may use none, and must update any pod.
import { isObject, own, sameQuantity } from "../../../sdk/kube.ts";

const BOOKKEEPING = new Set([
  "metadata.ownerReferences",
  "metadata.finalizers",
  "metadata.managedFields",
  "metadata.selfLink",
  "metadata.annotations.k8s.ovn.org/pod-networks",
]);

/** The objects that mean the same empty as absent. Others, such as `emptyDir`, do not. */
const SAME_WHEN_EMPTY =
  /^metadata\.(?:labels|annotations)$|^spec\.securityContext$|\.(?:nodeSelector|limits|requests|overhead)$/;

/** Without the flag, a line break in a key would make the search quadratic. */
const QUANTITIES =
  /^(?:spec|status)\.(?:(?:.*\.)?resources\.(?:limits|requests)\..+|overhead\..+|.*\.(?:sizeLimit|divisor))$/s;

function sameMeaning(left: unknown, right: unknown, path: string): boolean {
  if (left === right || BOOKKEEPING.has(path)) return true;
  if (left == null || right == null) {
    const present = left ?? right;
    if (Array.isArray(present)) return present.length === 0;
    return present == null || (SAME_WHEN_EMPTY.test(path) && sameMeaning(present, {}, path));
  }
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, at) => sameMeaning(item, right[at], path));
  }
  if (!isObject(left) || !isObject(right)) return QUANTITIES.test(path) && sameQuantity(left, right);
  const sameAt = (key: string) => sameMeaning(own(left, key), own(right, key), path ? `${path}.${key}` : key);
  return Object.keys(left).every(sameAt) && Object.keys(right).every((key) => Object.hasOwn(left, key) || sameAt(key));
}

export function changesOnlyBookkeeping(pod: object, oldPod: object): boolean {
  return sameMeaning(pod, oldPod, "");
}
