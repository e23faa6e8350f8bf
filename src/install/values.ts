// The chart's values. values.yaml and values.schema.json are made from this, and `sluice manifests` takes its defaults.
import * as z from "zod";

const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).prefault({} as never);
const text = (standard = "") => z.string().default(standard);
const count = (standard: number, least = 1) => z.int().min(least).default(standard);
const object = (standard = {}) => z.looseObject({}).default(standard);
const objects = (standard: Record<string, unknown>[] = []) => z.array(z.looseObject({})).default(standard);
const strings = (standard = {}) => z.record(z.string(), z.string()).default(standard);
const names = z.array(z.string());

const rule = z.strictObject({
  apiGroups: names.min(1),
  resources: names.min(1),
  resourceNames: names.optional(),
  verbs: names.min(1),
});

/** Only what the chart itself reads. Sluice checks the rest. */
const config = z.looseObject({
  version: z.literal(1),
  profiles: names.nullish(),
  policies: names.nullish(),
  plugins: z
    .array(z.looseObject({ name: z.string(), module: z.string().optional(), enabled: z.boolean().optional() }))
    .nullish(),
});

const filePath = z
  .string()
  .regex(/^[\w.-]+(\/[\w.-]+)*$/)
  .meta({ not: { pattern: "^sluice\\.yaml$|(^|/)\\.\\." } });

export const valuesSchema = z.strictObject({
  global: z.looseObject({}).optional(),
  image: section({
    repository: z
      .string()
      .min(1)
      .default("sluice")
      .describe("Build the Dockerfile, and push the image to a registry of yours."),
    tag: text().describe("The chart's appVersion by default. A digest wins over a tag."),
    digest: z
      .string()
      .regex(/^(sha256:[0-9a-f]{64})?$/)
      .default(""),
    pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]).default("IfNotPresent"),
  }),
  imagePullSecrets: objects(),
  config: config
    .default({ version: 1 })
    .describe(
      "Sluice's config, such as profiles: [openshift].\nRunning pods pick up profiles, plugins, policies and exemptions; a change to any other key replaces them.",
    ),
  files: z
    .record(filePath, z.string())
    .default({})
    .describe(
      "Your policies, your plugins' modules and the files that those import: the text of each, by its path from the config.",
    ),
  rbac: section({
    extraRules: z
      .array(rule)
      .default([])
      .describe("What your plugins need. `sluice manifests --config FILE --output values` works it out."),
    namespaceRules: z
      .record(z.string(), z.array(rule))
      .default({})
      .describe("The same by namespace, for reads and writes that are limited to some. Each namespace must exist."),
  }),
  openshiftDefaults: z
    .boolean()
    .default(true)
    .describe(
      "With the openshift profile or the SCC plugin: supply OpenShift's CRDs, default SCCs and their RBAC.\nSet it to false on OpenShift itself.",
    ),
  policyCrds: z
    .boolean()
    .default(true)
    .describe("With the kyverno profile: create the CRDs of its kinds where the cluster lacks them."),
  tls: section({
    existingSecret: text().describe("A Secret with tls.crt, tls.key and ca.crt, good for sluice.NAMESPACE.svc."),
    issuerRef: z
      .strictObject({ name: z.string(), kind: z.string(), group: z.string() })
      .partial()
      .default({})
      .describe(
        "Has cert-manager issue one, such as { kind: ClusterIssuer, name: internal-ca }. The issuer must supply ca.crt.",
      ),
  }).describe("With neither of these, the replicas issue and renew a certificate of their own."),
  replicas: count(2, 0),
  workers: z.int().min(1).max(256).default(2).describe("Threads that judge reviews, in each pod."),
  resources: object({ requests: { cpu: "500m", memory: "256Mi" }, limits: { memory: "2Gi" } }).describe(
    "No CPU limit: throttling would delay every write to the cluster.",
  ),
  autoscaling: section({
    enabled: z.boolean().default(false),
    minReplicas: count(2),
    maxReplicas: count(6),
    targetCPUUtilizationPercentage: count(150).describe("Of the CPU request."),
  }),
  podDisruptionBudget: section({
    enabled: z.boolean().default(true),
    maxUnavailable: z.union([z.int(), z.string()]).default(1),
  }),
  service: section({ port: z.int().min(1).max(65_535).default(443) }),
  serviceMonitor: section({ enabled: z.boolean().default(false), interval: text("30s"), labels: strings() }),
  alerts: section({ enabled: z.boolean().default(false), labels: strings() }).describe(
    "A PrometheusRule, with the labels by which your Prometheus selects it.",
  ),
  dashboard: section({ enabled: z.boolean().default(false), labels: strings({ grafana_dashboard: "1" }) }).describe(
    "A ConfigMap, with the label by which Grafana's sidecar finds it.",
  ),
  recordings: section({
    volume: object().describe(
      "Mounted at config.recording.directory, such as { emptyDir: {} } or { persistentVolumeClaim: { claimName: recordings } }.",
    ),
  }),
  networkPolicy: section({
    enabled: z.boolean().default(false),
    webhookFrom: objects().describe(
      "The API server's addresses, as ipBlock peers. With none, anyone may call: they differ from cluster to cluster.",
    ),
    metricsFrom: objects([{ namespaceSelector: {} }]).describe("Who may scrape. By default, any pod of the cluster."),
    egress: objects([{}]).describe("Rules that must let the pods reach the API server, and whatever plugins call."),
  }),
  flowControl: section({
    enabled: z.boolean().default(true),
    shares: count(30).describe("Of the API server's seats, for Sluice's reads and again for its writes."),
  }).describe("FlowSchemas, so that Sluice's own calls never wait behind the writes that wait for it."),
  priorityClassName: text().describe("An existing class. By default the chart makes its own."),
  nodeSelector: strings({ "kubernetes.io/os": "linux" }),
  tolerations: objects(),
  affinity: object(),
  topologySpreadConstraints: objects().describe("By default the pods prefer different nodes and zones."),
  podLabels: strings(),
  podAnnotations: strings(),
  podSecurityContext: object({ runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } }).describe(
    "No user id, so that OpenShift can choose one. The image has its own.",
  ),
  securityContext: object({
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ["ALL"] },
  }),
  extraArgs: names.default([]),
  extraEnv: objects(),
  extraVolumes: objects(),
  extraVolumeMounts: objects(),
});

/** The values that one holds: none, unless it is a section. */
export function valuesIn(schema: z.ZodType): [string, z.ZodType][] {
  const inner = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  return inner instanceof z.ZodObject ? Object.entries<z.ZodType>(inner.shape) : [];
}
