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
import { seccompAnnotations } from "./checks/seccomp-annotations.ts";
import { sysctls } from "./checks/sysctls.ts";
import { volumeTypes } from "./checks/volume-types.ts";

/** The minor version of Kubernetes whose standards `latest` stands for. */
export const LATEST = 34;

export const LEVELS = ["privileged", "baseline", "restricted"] as const;

export type Level = (typeof LEVELS)[number];

/** Where restricted has a stricter form of a check, it takes the other's place, so that no field is named twice. */
export function checksOf(level: Level, minor = LATEST): Check[] {
  if (level === "privileged") return [];
  const since = (first: number, check: Check) => (minor >= first ? [check] : []);
  const common = [hostNamespaces, hostPorts, ...since(34, hostProbes), hostProcess, privileged, procMount, appArmor];
  common.push(seLinux(minor), sysctls(minor));
  if (level === "baseline")
    return [...common, hostPath, baselineCapabilities, minor >= 19 ? baselineSeccomp : seccompAnnotations];
  const checks = [
    ...common,
    volumeTypes,
    minor >= 22 ? restrictedCapabilities : baselineCapabilities,
    minor >= 19 ? restrictedSeccomp : seccompAnnotations,
    ...since(8, privilegeEscalation),
    runAsNonRoot,
    ...since(23, runAsUser),
  ];
  return minor >= 25 ? checks : checks.map((check) => ({ ...check, linuxOnly: false }));
}
