import type { Check } from "../check.ts";

export const privileged: Check = {
  id: "privileged",
  container({ securityContext }, report) {
    if (securityContext?.privileged) report("securityContext.privileged must not be true");
  },
};
