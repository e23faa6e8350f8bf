// Gives a MachineDeployment that names no OperatingSystemProfile the default one of its operating system.
import { definePlugin, expectShape, Refusal, shape } from "../../../sdk/index.ts";
import { labelSelector } from "../../../sdk/kube.ts";
import { finishesDeletion } from "../../finalizers.ts";
import { asksForCloudInit, readProviderConfig, UNUSABLE } from "./provider-config.ts";

const PROFILE_ANNOTATION = "k8c.io/operating-system-profile";
const SYSTEMS = ["amzn2", "flatcar", "rhel", "rockylinux", "ubuntu"];

const machineSpec = shape.object({
  metadata: shape.metadata,
  providerSpec: shape.object({ value: shape.anything, valueFrom: shape.object({}) }),
  taints: shape.list(shape.object({ key: shape.string, value: shape.string, effect: shape.string })),
  versions: shape.object({ kubelet: shape.string }),
});

const machineDeployment = shape.object({
  metadata: shape.metadata,
  spec: shape.object({
    replicas: shape.integer,
    minReadySeconds: shape.integer,
    revisionHistoryLimit: shape.integer,
    progressDeadlineSeconds: shape.integer,
    paused: shape.boolean,
    selector: labelSelector,
    strategy: shape.object({
      type: shape.string,
      rollingUpdate: shape.object({ maxSurge: shape.stringOrNumber, maxUnavailable: shape.stringOrNumber }),
    }),
    template: shape.object({ metadata: shape.metadata, spec: machineSpec }),
  }),
});

function defaultProfile(config: ReturnType<typeof readProviderConfig>): string {
  const system = config.operatingSystem ?? "";
  if (system === "flatcar" && config.cloudProvider === "anexia" && asksForCloudInit(config.operatingSystemSpec)) {
    return "osp-flatcar-cloud-init";
  }
  if (SYSTEMS.includes(system)) return `osp-${system}`;
  throw new Refusal(
    `the operatingSystem ${JSON.stringify(system)} has no default profile: ` +
      `choose one of ${SYSTEMS.join(", ")}, or name a profile in the annotation ${PROFILE_ANNOTATION}`,
    UNUSABLE,
  );
}

export default definePlugin({
  rules: [
    {
      apiGroups: ["cluster.k8s.io"],
      apiVersions: ["v1alpha1"],
      resources: ["machinedeployments"],
      operations: ["CREATE", "UPDATE"],
      path: "/mutate-v1alpha1-machinedeployment",
    },
  ],

  mutate({ object, oldObject }) {
    if (finishesDeletion(object, oldObject)) return;
    const deployment = expectShape(machineDeployment, object);
    const config = readProviderConfig(deployment.spec?.template?.spec?.providerSpec?.value);
    ((deployment.metadata ??= {}).annotations ??= {})[PROFILE_ANNOTATION] ||= defaultProfile(config);
  },
});
