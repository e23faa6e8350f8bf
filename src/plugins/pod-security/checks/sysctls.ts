import { SAFE_SYSCTLS } from "../../sysctls.ts";
import type { Check } from "../check.ts";
import { NONE, quote } from "../pod.ts";

export const sysctls = (minor: number): Check => ({
  id: "sysctls",
  pod({ spec }, report) {
    for (const { name } of spec?.securityContext?.sysctls ?? NONE) {
      if ((SAFE_SYSCTLS.get(name ?? "") ?? Infinity) > minor)
        report(`securityContext.sysctls must not hold ${quote(name)}`);
    }
  },
});
