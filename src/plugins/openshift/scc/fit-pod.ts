// Holds a pod against one policy: what the policy objects to, and which defaults it would add.
import type { PodSecurityContext } from "../../../sdk/kube.ts";
import type { Edits } from "./edits.ts";
import type { Faults } from "./faults.ts";
import { fitContainer } from "./fit-container.ts";
import { annotationOf, type Placed, type Pod, type PodSpec } from "./pod.ts";
import type { Policy } from "./policy.ts";
import { alignedField, POD_SECCOMP, profileName } from "./strategies/seccomp.ts";
import { labelAdvice, sameLabel } from "./strategies/selinux.ts";
import { allowsSysctl } from "./strategies/sysctls.ts";

const CONTEXT = "spec.securityContext";

function checkHostNamespaces({ scc, needsUserNamespace }: Policy, spec: PodSpec, faults: Faults): void {
  if (spec.hostNetwork && !scc.allowHostNetwork) faults.add()?.push("spec.hostNetwork must be false");
  if (spec.hostPID && !scc.allowHostPID) faults.add()?.push("spec.hostPID must be false");
  if (spec.hostIPC && !scc.allowHostIPC) faults.add()?.push("spec.hostIPC must be false");
  if (needsUserNamespace && spec.hostUsers !== false) faults.add()?.push("spec.hostUsers must be set to false");
}

function fitGroups(policy: Policy, own: PodSecurityContext, edits: Edits, faults: Faults): void {
  const { fsGroups, supplementalGroups } = policy;
  // A default is checked too, as an empty range does not hold even its own start.
  if (fsGroups) {
    const group = own.fsGroup ?? ((edits.pod ??= {}).fsGroup = fsGroups.first);
    if (!fsGroups.allows(group)) faults.add()?.push(`${CONTEXT}.fsGroup must be ${fsGroups.describe()}`);
  }
  if (supplementalGroups) {
    const groups = own.supplementalGroups ?? ((edits.pod ??= {}).supplementalGroups = [supplementalGroups.first]);
    if (groups.length === 0 || !groups.every((group) => supplementalGroups.allows(group))) {
      faults.add()?.push(`${CONTEXT}.supplementalGroups must be ${supplementalGroups.describe()}`);
    }
  }
}

function fitLabel({ label }: Policy, own: PodSecurityContext, edits: Edits, faults: Faults): void {
  if (!label) return;
  if (!own.seLinuxOptions) (edits.pod ??= {}).seLinuxOptions = { ...label };
  else if (!sameLabel(label, own.seLinuxOptions)) faults.add()?.push(`${CONTEXT}.seLinuxOptions ${labelAdvice(label)}`);
}

/** The annotation overrules the field, and both end up naming the profile. */
function fitSeccomp({ seccomp }: Policy, pod: Pod, edits: Edits, faults: Faults): void {
  const annotated = annotationOf(pod, POD_SECCOMP);
  const field = pod.spec?.securityContext?.seccompProfile;
  const name = annotated || (field ? profileName(field) : seccomp.first);
  if (!seccomp.allows(name)) {
    if (annotated) faults.add()?.push(`metadata.annotations[${POD_SECCOMP}] ${seccomp.advice()}`);
    if (field || !annotated) faults.add()?.push(`${CONTEXT}.seccompProfile ${seccomp.advice()}`);
  }
  if (!name) return;
  if (!annotated) edits.seccompAnnotation = name;
  const aligned = alignedField(name, field);
  if (aligned !== undefined) (edits.pod ??= {}).seccompProfile = aligned;
}

function checkSysctls({ scc }: Policy, { sysctls }: PodSecurityContext, faults: Faults): void {
  sysctls?.forEach(({ name }, at) => {
    if (allowsSysctl(scc, name ?? "")) return;
    faults.add()?.push(`${CONTEXT}.sysctls[${at}] must not set ${JSON.stringify(name ?? "")}`);
  });
}

/** Leaves the pod as it is. The edits mean something only if no fault was found. */
export function fitPod(policy: Policy, pod: Pod, containers: readonly Placed[], faults: Faults): Edits {
  const edits: Edits = { seccompAnnotation: undefined, pod: undefined, containers: [] };
  const spec = pod.spec ?? {};
  checkHostNamespaces(policy, spec, faults);
  if (faults.settled) return edits;

  const own = spec.securityContext ?? {};
  fitGroups(policy, own, edits, faults);
  fitLabel(policy, own, edits, faults);
  fitSeccomp(policy, pod, edits, faults);
  checkSysctls(policy, own, faults);
  if (spec.volumes) policy.volumes.check(spec.volumes, faults);
  for (const placed of containers) {
    if (faults.settled) break;
    const fields = fitContainer(policy, pod, placed, faults);
    if (fields) edits.containers.push({ placed, fields });
  }
  return edits;
}
