import type { Check } from "../check.ts";

export const hostProcess: Check = {
  id: "host-process",
  settings({ windowsOptions }, report) {
    if (windowsOptions?.hostProcess) report("securityContext.windowsOptions.hostProcess must not be true");
  },
};
