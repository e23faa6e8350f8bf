import type { Check } from "../check.ts";

export const privilegeEscalation: Check = {
  id: "privilege-escalation",
  linuxOnly: true,
  container({ securityContext }, report) {
    if (securityContext?.allowPrivilegeEscalation !== false) {
      report("securityContext.allowPrivilegeEscalation must be false");
    }
  },
  repair: {
    change: "set securityContext.allowPrivilegeEscalation to false",
    // The API server rejects `false` beside either of these requests, and its message would hide the real fault.
    suits: ({ securityContext }) =>
      securityContext?.allowPrivilegeEscalation == null &&
      !securityContext?.privileged &&
      !securityContext?.capabilities?.add?.includes("CAP_SYS_ADMIN"),
    apply(securityContext) {
      securityContext.allowPrivilegeEscalation = false;
    },
  },
};
