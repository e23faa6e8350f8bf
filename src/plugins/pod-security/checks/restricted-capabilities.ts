import type { Check } from "../check.ts";
import type { Container } from "../pod.ts";
import { checkAdded } from "../capabilities.ts";

const ADDABLE = new Set(["NET_BIND_SERVICE"]);

const keepsDefaults = ({ securityContext }: Container) => !securityContext?.capabilities?.drop?.includes("ALL");

export const restrictedCapabilities: Check = {
  id: "restricted-capabilities",
  linuxOnly: true,
  container(container, report) {
    if (keepsDefaults(container)) report("securityContext.capabilities.drop must hold ALL");
    checkAdded(container, ADDABLE, report);
  },
  repair: {
    change: "added ALL to securityContext.capabilities.drop",
    suits: keepsDefaults,
    apply(securityContext) {
      ((securityContext.capabilities ??= {}).drop ??= []).push("ALL");
    },
  },
};
