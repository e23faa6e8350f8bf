import { shape } from "../../../sdk/index.ts";
import { schedulingCustomization } from "../common/scheduling.ts";

const { anything, boolean, integer, list, object, string } = shape;

const admissionPlugin = object({ name: string, path: string, configuration: anything });

export const upgradeStrategy = object({
  serverConcurrency: integer,
  workerConcurrency: integer,
  drainServerNodes: boolean,
  drainWorkerNodes: boolean,
});

export const clusterShape = object({
  metadata: shape.metadata,
  spec: object({
    fleetWorkspaceName: string,
    defaultPodSecurityAdmissionConfigurationTemplateName: string,
    clusterAgentDeploymentCustomization: object({ schedulingCustomization }),
    rancherKubernetesEngineConfig: object({
      kubernetesVersion: string,
      services: object({
        kubeApi: object({
          extraArgs: shape.stringMap,
          admissionConfiguration: object({ apiVersion: string, kind: string, plugins: list(admissionPlugin) }),
        }),
      }),
    }),
    rke2Config: object({ kubernetesVersion: string, rke2upgradeStrategy: upgradeStrategy }),
    k3sConfig: object({ kubernetesVersion: string, k3supgradeStrategy: upgradeStrategy }),
  }),
  status: object({ driver: string }),
});

export type ManagementCluster = shape.Infer<typeof clusterShape>;
