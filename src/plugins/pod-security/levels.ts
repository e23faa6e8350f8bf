import type { Check } from "./check.ts";
import { appArmor } from "./checks/app-armor.ts";
import { baselineCapabilities } from "./checks/baseline-capabilities.ts";
import { baselineSeccomp } from "./checks/baseline-seccomp.ts";
import { hostNamespaces } from "./checks/host-namespaces.ts";
import { hostPath } from "./checks/host-path.ts";
import { hostPorts } from "./checks/host-ports.ts";
import { hostProbes } from "./checks/host-probes.ts";
import { hostProcess } from "./checks/host-process.ts";
import { privilegeEscalation } from "./checks/privilege-escalation.ts";
import { privileged } from "./checks/privileged.ts";
import { procMount } from "./checks/proc-mount.ts";
import { restrictedCapabilities } from "./checks/restricted-capabilities.ts";
import { restrictedSeccomp } from "./checks/restricted-seccomp.ts";
import { runAsNonRoot } from "./checks/run-as-non-root.ts";
import { runAsUser } from "./checks/run-as-user.ts";
import { seLinux } from "./checks/se-linux.ts";
import { sysctls } from "./checks/sysctls.ts";
import { volumeTypes } from "./checks/volume-types.ts";

const common = [hostNamespaces, hostPorts, hostProbes, hostProcess, privileged, procMount, appArmor, seLinux, sysctls];

/** Where restricted has a stricter form of a check, it takes the other's place, so that no field is named twice. */
export const LEVELS = {
  baseline: [...common, hostPath, baselineCapabilities, baselineSeccomp],
  restricted: [
    ...common,
    volumeTypes,
    restrictedCapabilities,
    restrictedSeccomp,
    privilegeEscalation,
    runAsNonRoot,
    runAsUser,
  ],
} as const satisfies Record<string, readonly Check[]>;
