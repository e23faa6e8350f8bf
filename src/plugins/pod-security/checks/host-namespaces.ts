import type { Check } from "../check.ts";

export const hostNamespaces: Check = {
  id: "host-namespaces",
  pod({ spec }, report) {
    if (spec?.hostNetwork) report("hostNetwork must not be true");
    if (spec?.hostPID) report("hostPID must not be true");
    if (spec?.hostIPC) report("hostIPC must not be true");
  },
};
