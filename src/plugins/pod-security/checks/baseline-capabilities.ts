import type { Check } from "../check.ts";
import { checkAdded } from "../capabilities.ts";

/** What container runtimes grant by default, less NET_RAW. */
const ADDABLE = new Set([
  "AUDIT_WRITE",
  "CHOWN",
  "DAC_OVERRIDE",
  "FOWNER",
  "FSETID",
  "KILL",
  "MKNOD",
  "NET_BIND_SERVICE",
  "SETFCAP",
  "SETGID",
  "SETPCAP",
  "SETUID",
  "SYS_CHROOT",
]);

export const baselineCapabilities: Check = {
  id: "baseline-capabilities",
  container: (container, report) => checkAdded(container, ADDABLE, report),
};
