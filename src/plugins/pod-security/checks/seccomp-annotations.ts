import { containersOf } from "../../../sdk/kube.ts";
import type { Check } from "../check.ts";
import { quote } from "../pod.ts";

export const POD_ANNOTATION = "seccomp.security.alpha.kubernetes.io/pod";
export const CONTAINER_ANNOTATION_PREFIX = "container.seccomp.security.alpha.kubernetes.io/";

/** Before 1.19 there was no field for it. */
export const seccompAnnotations: Check = {
  id: "baseline-seccomp",
  pod({ metadata, spec }, report) {
    const ofContainers = containersOf(spec).map(({ container }) => `${CONTAINER_ANNOTATION_PREFIX}${container.name}`);
    for (const key of [POD_ANNOTATION, ...ofContainers]) {
      const profile = metadata?.annotations?.[key];
      if (profile === undefined || /^(?:(?:runtime|docker)\/default$|localhost\/)/.test(profile)) continue;
      report(`the annotation ${quote(key)} must be runtime/default or localhost/NAME, not ${quote(profile)}`);
    }
  },
};
