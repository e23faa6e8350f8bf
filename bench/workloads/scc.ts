// The typical pod under OpenShift's SecurityContextConstraints.
import type { Phase } from "../../src/sdk/request.ts";
import { loadState } from "../../src/cluster/state-source.ts";
import { type Case, mostly } from "../generator/case.ts";
import { projectPath } from "../../harness/tools.ts";
import { creationOf, NAMESPACE, type Pod, typicalPod } from "./pod.ts";

const FIRST_ID = 1_000_640_000;
const LEVEL = "s0:c25,c20";

export const SCC_CONFIG = { plugins: [{ name: "security.openshift.io/SecurityContextConstraint" }] };

export async function sccState() {
  const annotations = {
    "openshift.io/sa.scc.uid-range": `${FIRST_ID}/10000`,
    "openshift.io/sa.scc.supplemental-groups": `${FIRST_ID}/10000`,
    "openshift.io/sa.scc.mcs": LEVEL,
  };
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE, annotations } };
  return [namespace, ...(await loadState(projectPath("deploy/openshift/sccs.yaml")))];
}

/** The pod as the validating phase sees it, after the mutating one. */
function admitted(pod: Pod): Pod {
  pod.metadata.annotations["openshift.io/scc"] = "restricted-v2";
  pod.metadata.annotations["security.openshift.io/validated-scc-subject-type"] = "user";
  pod.metadata.annotations["seccomp.security.alpha.kubernetes.io/pod"] = "runtime/default";
  pod.spec.securityContext = {
    seLinuxOptions: { level: LEVEL },
    fsGroup: FIRST_ID,
    seccompProfile: { type: "RuntimeDefault" },
  };
  for (const container of pod.spec.containers) {
    container.securityContext = {
      capabilities: { drop: ["ALL"] },
      runAsUser: FIRST_ID,
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
    };
  }
  return pod;
}

export function typicalCase(phase: Phase, pod = typicalPod()): Case {
  const patched = phase === "mutate";
  return { name: `${phase}, typical pod`, review: creationOf(patched ? pod : admitted(pod)), allowed: true, patched };
}

export function privilegedCase(phase: Phase): Case {
  const pod = phase === "mutate" ? typicalPod() : admitted(typicalPod());
  pod.spec.containers[0]!.securityContext = { privileged: true };
  return { name: `${phase}, privileged pod`, review: creationOf(pod), allowed: false };
}

export const sccCases = (phase: Phase) => mostly(typicalCase(phase), privilegedCase(phase));
