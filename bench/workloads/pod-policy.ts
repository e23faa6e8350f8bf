// One pod policy, for comparing engines on equal work.
import { type Case, mostly } from "../generator/case.ts";
import { projectPath } from "../../harness/tools.ts";
import { creationOf, NAMESPACE, type Pod, typicalPod } from "./pod.ts";

const FROZEN = "retired";
const OTHER_NAMESPACES = 200;

/** A config's entry for a plugin of bench/policies/. */
export const benchPlugin = (name: string, more: object = {}) => ({
  name,
  module: projectPath("bench/policies", `${name}.ts`),
  ...more,
});

export const POLICY_CONFIG = { plugins: [benchPlugin("pod-policy")] };

export const namespaceOf = (name: string, labels: Record<string, string> = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, labels: { "kubernetes.io/metadata.name": name, ...labels } },
});

export const POLICY_STATE = [
  namespaceOf(NAMESPACE, { frozen: "false" }),
  namespaceOf(FROZEN, { frozen: "true" }),
  ...Array.from({ length: OTHER_NAMESPACES }, (_, at) => namespaceOf(`team-${at}`)),
];

function edited(
  name: string,
  allowed: boolean,
  edit: (pod: Pod, last: Pod["spec"]["containers"][number]) => unknown,
): Case {
  const pod = typicalPod();
  edit(pod, pod.spec.containers.at(-1)!);
  return { name, review: creationOf(pod), allowed, patched: false };
}

const typical = edited("a typical pod", true, () => undefined);
const privileged = edited("a privileged container", false, (_, last) => (last.securityContext = { privileged: true }));

/** Each rule from both sides. Every engine must get all of these right before it is timed. */
export const POLICY_CHECKS = [
  typical,
  privileged,
  edited("privileged: false", true, (_, last) => (last.securityContext = { privileged: false })),
  edited("a look-alike registry", false, (_, last) => (last.image = "registry.example.com.test/shipper:1")),
  edited("no memory limit", false, (_, last) => (last.resources.limits = { cpu: "1" })),
  edited("no name label", false, ({ metadata }) => (metadata.labels = { app: "checkout" })),
  edited("a frozen namespace", false, ({ metadata }) => (metadata.namespace = FROZEN)),
  edited("an unknown namespace", true, ({ metadata }) => (metadata.namespace = "just-made")),
  edited("a good init container", true, ({ spec }, last) => (spec.initContainers = [{ ...last, name: "init" }])),
  edited("a bad init container", false, ({ spec }, last) => (spec.initContainers = [{ ...last, image: "busybox" }])),
];

export const POLICY_CASES = mostly(typical, privileged);
