// The pod policy for the engines that run JavaScript. pod-policy.rego is its twin.
const TRUSTED_REGISTRIES = ["registry.example.com/", "mirror.example.com/"];
const NAME_LABEL = "app.kubernetes.io/name";

interface Container {
  name: string;
  image: string;
  resources?: { limits?: { memory?: string } };
  securityContext?: { privileged?: boolean };
}

export interface Labelled {
  metadata: { name?: string; labels?: Readonly<Record<string, string>> };
}

export interface PolicyPod extends Labelled {
  spec: { containers: Container[]; initContainers?: Container[] };
}

/** `namespace` is absent if the engine's cache lacks it. */
export function podFaults(pod: PolicyPod, namespace: Labelled | undefined): string[] {
  const faults: string[] = [];
  if (namespace?.metadata.labels?.frozen === "true") faults.push("the namespace takes no new pods");
  if (pod.metadata.labels?.[NAME_LABEL] === undefined) faults.push(`the pod needs the label ${NAME_LABEL}`);
  for (const container of pod.spec.containers.concat(pod.spec.initContainers ?? [])) {
    const isTrusted = TRUSTED_REGISTRIES.some((prefix) => container.image.startsWith(prefix));
    if (!isTrusted) faults.push(`${container.name} needs an image from a trusted registry`);
    if (container.securityContext?.privileged) faults.push(`${container.name} may not be privileged`);
    if (!container.resources?.limits?.memory) faults.push(`${container.name} needs a memory limit`);
  }
  return faults;
}
