import { CONTAINER_LISTS } from "../../sdk/kube.ts";
import type { Check } from "./check.ts";
import { describeContainer, NONE, runsOnWindows, type Container, type Pod } from "./pod.ts";

/**
 * Makes the checks' repairs in place, and tells of each. For a pod that exists, `editable` holds the containers that may
 * still change; the pod's own settings no longer can.
 */
export function repairPod(
  pod: Pod,
  checks: readonly Check[],
  tell: (change: string) => void,
  editable?: ReadonlySet<Container>,
): void {
  const { spec } = pod;
  if (!spec) return;
  for (const { repair, linuxOnly } of checks) {
    if (!repair || (linuxOnly && runsOnWindows(pod))) continue;
    let places: string[] | undefined;
    for (const list of CONTAINER_LISTS) {
      for (const container of spec[list] ?? NONE) {
        if ((editable && !editable.has(container)) || !repair.suits(container, pod)) continue;
        if (repair.applyToPod && !editable) {
          repair.applyToPod((spec.securityContext ??= {}));
          places = ["the pod"];
        } else {
          repair.apply((container.securityContext ??= {}));
          (places ??= []).push(describeContainer(list, container));
        }
      }
    }
    if (places) tell(`${repair.change} in ${places.join(", ")}`);
  }
}
