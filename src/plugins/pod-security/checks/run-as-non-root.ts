import type { Check } from "../check.ts";
import type { Container, Pod, Settings } from "../pod.ts";

const isUnset = (container: Container, { spec }: Pod) =>
  container.securityContext?.runAsNonRoot == null && spec?.securityContext?.runAsNonRoot == null;

function forbidRoot(settings: Settings): void {
  settings.runAsNonRoot = true;
}

export const runAsNonRoot: Check = {
  id: "run-as-non-root",
  settings(settings, report) {
    if (settings.runAsNonRoot === false) report("securityContext.runAsNonRoot must not be false");
  },
  container(container, report, pod) {
    if (isUnset(container, pod)) report("securityContext.runAsNonRoot must be true, here or in the pod");
  },
  repair: {
    change: "set securityContext.runAsNonRoot to true",
    suits: isUnset,
    apply: forbidRoot,
    applyToPod: forbidRoot,
  },
};
