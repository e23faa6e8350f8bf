import type { Check } from "../check.ts";

export const runAsUser: Check = {
  id: "run-as-user",
  settings(settings, report) {
    if (settings.runAsUser === 0) report("securityContext.runAsUser must not be 0");
  },
};
