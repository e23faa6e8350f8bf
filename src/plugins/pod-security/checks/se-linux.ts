import type { Check } from "../check.ts";
import { quote } from "../pod.ts";

const TYPES = ["container_t", "container_init_t", "container_kvm_t", "container_engine_t"];

export const seLinux: Check = {
  id: "se-linux",
  settings({ seLinuxOptions }, report) {
    if (!seLinuxOptions) return;
    const { type, user, role } = seLinuxOptions;
    if (type && !TYPES.includes(type)) {
      report(`securityContext.seLinuxOptions.type must be one of ${TYPES.join(", ")}, not ${quote(type)}`);
    }
    if (user) report("securityContext.seLinuxOptions.user must not be set");
    if (role) report("securityContext.seLinuxOptions.role must not be set");
  },
};
