import type { Check } from "../check.ts";
import type { Container, Pod, Settings } from "../pod.ts";
import { baselineSeccomp } from "./baseline-seccomp.ts";
import { CONTAINER_ANNOTATION_PREFIX, POD_ANNOTATION } from "./seccomp-annotations.ts";

const isUnset = (container: Container, { spec }: Pod) =>
  !container.securityContext?.seccompProfile && !spec?.securityContext?.seccompProfile;

/** The kubelet ignores these old annotations, but the API server rejects a field that contradicts one. */
function asksForAnother({ name }: Container, { metadata }: Pod): boolean {
  return [POD_ANNOTATION, `${CONTAINER_ANNOTATION_PREFIX}${name}`].some((key) => {
    const profile = metadata?.annotations?.[key];
    return profile !== undefined && profile !== "runtime/default" && profile !== "docker/default";
  });
}

function confine(settings: Settings): void {
  settings.seccompProfile = { type: "RuntimeDefault" };
}

export const restrictedSeccomp: Check = {
  id: "restricted-seccomp",
  linuxOnly: true,
  settings: baselineSeccomp.settings,
  container(container, report, pod) {
    if (isUnset(container, pod)) {
      report("securityContext.seccompProfile.type must be RuntimeDefault or Localhost, here or in the pod");
    }
  },
  repair: {
    change: "set securityContext.seccompProfile.type to RuntimeDefault",
    suits: (container, pod) => isUnset(container, pod) && !asksForAnother(container, pod),
    apply: confine,
    applyToPod: confine,
  },
};
