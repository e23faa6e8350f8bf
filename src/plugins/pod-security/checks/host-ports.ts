import type { Check } from "../check.ts";
import { NONE } from "../pod.ts";

export const hostPorts: Check = {
  id: "host-ports",
  container({ ports }, report) {
    for (const { hostPort } of ports ?? NONE) {
      if (hostPort) report(`ports must not use the hostPort ${hostPort}`);
    }
  },
};
