import type { Check } from "../check.ts";
import { quote } from "../pod.ts";

export const procMount: Check = {
  id: "proc-mount",
  container({ securityContext }, report) {
    const type = securityContext?.procMount ?? "Default";
    if (type !== "Default") report(`securityContext.procMount must be Default, not ${quote(type)}`);
  },
};
