import { shape, type Context, type Read, type StoredObject, type Write } from "../../../sdk/index.ts";
import { labelSelector, parseGoDuration } from "../../../sdk/kube.ts";
import { LOCAL_CLUSTER, MANAGEMENT_CLUSTERS, PROVISIONING_CLUSTERS } from "../common/clusters.ts";
import { features } from "../common/scheduling.ts";
import { TEMPLATE_FIELD, templates } from "../common/template.ts";
import { agentCustomization } from "./agents.ts";

const { anything, boolean, list, object, string } = shape;

const duration: shape.Shape<string> = (value) =>
  typeof value === "string" && parseGoDuration(value) !== undefined
    ? undefined
    : { path: "", expected: "a duration such as 10m or 1h30m" };

export const fileSource = object({
  name: string,
  defaultPermissions: string,
  items: list(object({ key: string, path: string, hash: string, permissions: string, dynamic: boolean })),
});

export const selectorFile = object({
  machineLabelSelector: labelSelector,
  fileSources: list(object({ secret: fileSource, configMap: fileSource })),
});

const rkeConfig = object({
  machineGlobalConfig: object({ "kube-apiserver-arg": anything }),
  machineSelectorFiles: list(selectorFile),
  machinePools: list(
    object({
      name: string,
      dynamicSchemaSpec: string,
      drainBeforeDeleteTimeout: duration,
      nodeStartupTimeout: duration,
      unhealthyNodeTimeout: duration,
    }),
  ),
  dataDirectories: object({ systemAgent: string, provisioning: string, k8sDistro: string }),
  etcd: object({ s3: object({ cloudCredentialName: string }) }),
});

export const clusterShape = object({
  metadata: shape.metadata,
  spec: object({
    kubernetesVersion: string,
    cloudCredentialSecretName: string,
    defaultPodSecurityAdmissionConfigurationTemplateName: string,
    localClusterAuthEndpoint: object({ enabled: boolean, fqdn: string, caCerts: string }),
    agentEnvVars: list(object({ name: string, value: string })),
    clusterAgentDeploymentCustomization: agentCustomization,
    fleetAgentDeploymentCustomization: agentCustomization,
    rkeConfig,
  }),
});

export type ProvisioningCluster = shape.Infer<typeof clusterShape>;
export type RkeConfig = shape.Infer<typeof rkeConfig>;

/** The `rkeConfig` of a cluster whose machines Rancher sets up. */
export const managedConfigOf = ({ metadata, spec }: ProvisioningCluster): RkeConfig | undefined =>
  metadata?.name === LOCAL_CLUSTER ? undefined : (spec?.rkeConfig ?? undefined);

const SECRETS = { apiVersion: "v1", kind: "Secret", resource: "secrets" };

const secrets: Read<StoredObject & { data?: Record<string, string> }> = { ...SECRETS, watch: false, verbs: ["get"] };
const managementClusters: Read = { ...MANAGEMENT_CLUSTERS, watch: false, verbs: ["get"] };

const clusters: Read = {
  ...PROVISIONING_CLUSTERS,
  fields: ["spec.kubernetesVersion", "spec.rkeConfig.machineSelectorFiles", TEMPLATE_FIELD],
};

export const reads = { templates, features, secrets, managementClusters, clusters };

export const writes = { secrets: { ...SECRETS, verbs: ["create", "update", "delete"] } satisfies Write };

export type ProvisioningContext = Context<typeof reads, typeof writes>;
