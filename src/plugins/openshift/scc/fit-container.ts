// Holds one container against a policy. A setting that it inherits unchanged from the pod is checked with the pod.
import { containerPath, type ContainerSecurityContext } from "../../../sdk/kube.ts";
import type { Faults } from "./faults.ts";
import type { Placed, Pod } from "./pod.ts";
import type { Policy } from "./policy.ts";
import { alignedField, CONTAINER_SECCOMP_PREFIX, profileName } from "./strategies/seccomp.ts";
import { labelAdvice, sameLabel } from "./strategies/selinux.ts";

interface Fitting {
  readonly policy: Policy;
  readonly pod: Pod;
  readonly placed: Placed;
  readonly own: ContainerSecurityContext;
  readonly faults: Faults;
  defaults: ContainerSecurityContext | undefined;
}

const defaultsOf = (fitting: Fitting) => (fitting.defaults ??= {});

const pathOf = ({ placed }: Fitting, field: string) => `${containerPath(placed)}.securityContext.${field}`;

/** Blames the pod for a value that came from it. */
function inheritedPathOf(fitting: Fitting, field: "runAsUser" | "runAsNonRoot"): string {
  const inherited = fitting.own[field] == null && fitting.pod.spec?.securityContext?.[field] != null;
  return inherited ? `spec.securityContext.${field}` : pathOf(fitting, field);
}

function fitUser(fitting: Fitting): void {
  const { policy, own, faults } = fitting;
  const { uids, mustBeNonRoot } = policy;
  const inherited = fitting.pod.spec?.securityContext;
  let uid = own.runAsUser ?? inherited?.runAsUser;
  if (uids) {
    uid ??= defaultsOf(fitting).runAsUser = uids.first;
    if (!uids.allows(uid)) faults.add()?.push(`${inheritedPathOf(fitting, "runAsUser")} must be ${uids.describe()}`);
  }
  // With no uid, this has the kubelet check the image's. With one, Pod Security's `restricted` level asks for it.
  const nonRoot = own.runAsNonRoot ?? inherited?.runAsNonRoot;
  if (nonRoot == null && (uid == null ? mustBeNonRoot : uid > 0)) defaultsOf(fitting).runAsNonRoot = true;
  if (!mustBeNonRoot) return;
  if (nonRoot === false) faults.add()?.push(`${inheritedPathOf(fitting, "runAsNonRoot")} must be true`);
  if (uid === 0) faults.add()?.push(`${inheritedPathOf(fitting, "runAsUser")} must not be 0`);
}

function fitCapabilities(fitting: Fitting): void {
  const { capabilities } = fitting.policy;
  const merged = capabilities.merged(fitting.own.capabilities);
  if (merged) defaultsOf(fitting).capabilities = merged;
  fitting.own.capabilities?.add?.forEach((name) => {
    if (capabilities.allows(name)) return;
    fitting.faults.add()?.push(`${pathOf(fitting, "capabilities.add")} ${capabilities.advice(name)}`);
  });
}

/** Kubernetes rejects such a container if escalation is switched off. */
function alwaysEscalates({ own, defaults }: Fitting): boolean {
  return own.privileged || ((defaults?.capabilities ?? own.capabilities)?.add?.includes("CAP_SYS_ADMIN") ?? false);
}

function fitPrivileges(fitting: Fitting): void {
  const { own, faults } = fitting;
  const { allowPrivilegedContainer, allowPrivilegeEscalation, defaultAllowPrivilegeEscalation } = fitting.policy.scc;
  if (own.privileged && !allowPrivilegedContainer) faults.add()?.push(`${pathOf(fitting, "privileged")} must be false`);
  let escalates = own.allowPrivilegeEscalation;
  if (escalates == null) {
    if (defaultAllowPrivilegeEscalation != null && !alwaysEscalates(fitting))
      escalates = defaultAllowPrivilegeEscalation;
    else if (!allowPrivilegeEscalation) escalates = false;
    if (escalates != null) defaultsOf(fitting).allowPrivilegeEscalation = escalates;
  }
  if (escalates && !allowPrivilegeEscalation) {
    faults.add()?.push(`${pathOf(fitting, "allowPrivilegeEscalation")} must be false`);
  }
}

function fitRootFilesystem(fitting: Fitting): void {
  if (!fitting.policy.scc.readOnlyRootFilesystem) return;
  const readOnly = fitting.own.readOnlyRootFilesystem ?? (defaultsOf(fitting).readOnlyRootFilesystem = true);
  if (!readOnly) fitting.faults.add()?.push(`${pathOf(fitting, "readOnlyRootFilesystem")} must be true`);
}

function checkLabel(fitting: Fitting): void {
  const { label } = fitting.policy;
  const { seLinuxOptions } = fitting.own;
  if (!label || !seLinuxOptions || sameLabel(label, seLinuxOptions)) return;
  fitting.faults.add()?.push(`${pathOf(fitting, "seLinuxOptions")} ${labelAdvice(label)}`);
}

/** The container's annotation, even an empty one, overrules its field. */
function fitSeccomp(fitting: Fitting): void {
  const { seccomp } = fitting.policy;
  const field = fitting.own.seccompProfile;
  const key = CONTAINER_SECCOMP_PREFIX + (fitting.placed.container.name ?? "");
  const annotated = fitting.pod.metadata?.annotations?.[key];
  if (annotated !== undefined) {
    const aligned = alignedField(annotated, field);
    if (aligned !== undefined) defaultsOf(fitting).seccompProfile = aligned;
    if (!seccomp.allows(annotated)) fitting.faults.add()?.push(`metadata.annotations[${key}] ${seccomp.advice()}`);
  } else if (field && !seccomp.allows(profileName(field))) {
    fitting.faults.add()?.push(`${pathOf(fitting, "seccompProfile")} ${seccomp.advice()}`);
  }
}

function checkHostPorts({ policy, placed, faults }: Fitting): void {
  if (policy.scc.allowHostPorts) return;
  placed.container.ports?.forEach(({ hostPort }, at) => {
    if ((hostPort ?? 0) > 0) faults.add()?.push(`${containerPath(placed)}.ports[${at}].hostPort must be left out`);
  });
}

/** Returns the fields that the policy would set in the container's security context, if any. */
export function fitContainer(
  policy: Policy,
  pod: Pod,
  placed: Placed,
  faults: Faults,
): ContainerSecurityContext | undefined {
  const own = placed.container.securityContext ?? {};
  const fitting: Fitting = { policy, pod, placed, own, faults, defaults: undefined };
  fitCapabilities(fitting);
  fitUser(fitting);
  fitPrivileges(fitting);
  fitRootFilesystem(fitting);
  checkLabel(fitting);
  fitSeccomp(fitting);
  checkHostPorts(fitting);
  return fitting.defaults;
}
