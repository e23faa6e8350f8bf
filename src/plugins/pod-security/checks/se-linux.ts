import type { Check } from "../check.ts";
import { quote } from "../pod.ts";

const FIRST_TYPES = ["container_t", "container_init_t", "container_kvm_t"];

export const seLinux = (minor: number) => allowing(minor < 31 ? FIRST_TYPES : [...FIRST_TYPES, "container_engine_t"]);

const allowing = (types: readonly string[]): Check => ({
  id: "se-linux",
  settings({ seLinuxOptions }, report) {
    if (!seLinuxOptions) return;
    const { type, user, role } = seLinuxOptions;
    if (type && !types.includes(type)) {
      report(`securityContext.seLinuxOptions.type must be one of ${types.join(", ")}, not ${quote(type)}`);
    }
    if (user) report("securityContext.seLinuxOptions.user must not be set");
    if (role) report("securityContext.seLinuxOptions.role must not be set");
  },
});
