// A pod need only say that it is for Windows to be outside SCCs. What it asks of its node still takes a grant.
import { expectShape, Refusal, shape, type AdmissionRequest } from "../../../sdk/index.ts";
import { containersOf, podWith } from "../../../sdk/kube.ts";
import { firstGranted, subjectsOf } from "./grants.ts";
import type { Pod } from "./pod.ts";
import { policiesOf, type SccContext } from "./policies.ts";

const securityContext = shape.object({ windowsOptions: shape.object({ hostProcess: shape.boolean }) });

const windowsPod = podWith(
  { securityContext, hostNetwork: shape.boolean, volumes: shape.list(shape.object({ hostPath: shape.anything })) },
  { securityContext, ports: shape.list(shape.object({ hostPort: shape.integer })) },
);

/** The switches of an SCC that the pod needs. A host process is Windows' privileged container. */
function switchesFor(pod: Pod) {
  const { spec } = expectShape(windowsPod, pod);
  const containers = containersOf(spec).map(({ container }) => container);
  const needs = {
    allowPrivilegedContainer: [spec, ...containers].some((it) => it?.securityContext?.windowsOptions?.hostProcess),
    allowHostNetwork: spec?.hostNetwork,
    allowHostPorts: containers.some(({ ports }) => ports?.some(({ hostPort }) => hostPort)),
    allowHostDirVolumePlugin: spec?.volumes?.some(({ hostPath }) => hostPath),
  };
  return (Object.keys(needs) as (keyof typeof needs)[]).filter((name) => needs[name]);
}

export async function checkWindowsPod(
  { namespace = "", userInfo }: AdmissionRequest,
  context: SccContext,
  pod: Pod,
): Promise<void> {
  const switches = switchesFor(pod);
  if (switches.length === 0) return;
  const subjects = subjectsOf(context, pod, namespace, userInfo);
  for (const policy of (await policiesOf(context, namespace)).ranked) {
    if (switches.every((name) => policy.scc[name]) && (await firstGranted(subjects, policy))) return;
  }
  throw new Refusal(`the Windows pod reaches into its node, which needs an SCC with ${switches.join(", ")}`);
}
