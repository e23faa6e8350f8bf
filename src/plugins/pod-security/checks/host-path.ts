import type { Check } from "../check.ts";

export const hostPath: Check = {
  id: "host-path",
  volume(volume, report) {
    if (volume.hostPath) report("hostPath must not be used");
  },
};
