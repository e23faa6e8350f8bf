# Written by `npm run chart:sync` from src/install/.

image:
  # Build the Dockerfile, and push the image to a registry of yours.
  repository: sluice
  # The chart's appVersion by default. A digest wins over a tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
# Sluice's config, such as profiles: [openshift].
# Running pods pick up profiles, plugins, policies and exemptions; a change to any other key replaces them.
config:
  version: 1
# Your policies, your plugins' modules and the files that those import: the text of each, by its path from the config.
files: {}
rbac:
  # What your plugins need. `sluice manifests --config FILE --output values` works it out.
  extraRules: []
  # The same by namespace, for reads and writes that are limited to some. Each namespace must exist.
  namespaceRules: {}
# With the openshift profile or the SCC plugin: supply OpenShift's CRDs, default SCCs and their RBAC.
# Set it to false on OpenShift itself.
openshiftDefaults: true
# With the kyverno profile: create the CRDs of its kinds where the cluster lacks them.
policyCrds: true
# With neither of these, the replicas issue and renew a certificate of their own.
tls:
  # A Secret with tls.crt, tls.key and ca.crt, good for sluice.NAMESPACE.svc.
  existingSecret: ""
  # Has cert-manager issue one, such as { kind: ClusterIssuer, name: internal-ca }. The issuer must supply ca.crt.
  issuerRef: {}
replicas: 2
# Threads that judge reviews, in each pod.
workers: 2
# No CPU limit: throttling would delay every write to the cluster.
resources:
  requests:
    cpu: 500m
    memory: 256Mi
  limits:
    memory: 2Gi
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 6
  # Of the CPU request.
  targetCPUUtilizationPercentage: 150
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
service:
  port: 443
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
# A PrometheusRule, with the labels by which your Prometheus selects it.
alerts:
  enabled: false
  labels: {}
# A ConfigMap, with the label by which Grafana's sidecar finds it.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
recordings:
  # Mounted at config.recording.directory, such as { emptyDir: {} } or { persistentVolumeClaim: { claimName: recordings } }.
  volume: {}
networkPolicy:
  enabled: false
  # The API server's addresses, as ipBlock peers. With none, anyone may call: they differ from cluster to cluster.
  webhookFrom: []
  # Who may scrape. By default, any pod of the cluster.
  metricsFrom:
    - namespaceSelector: {}
  # Rules that must let the pods reach the API server, and whatever plugins call.
  egress:
    - {}
# FlowSchemas, so that Sluice's own calls never wait behind the writes that wait for it.
flowControl:
  enabled: true
  # Of the API server's seats, for Sluice's reads and again for its writes.
  shares: 30
# An existing class. By default the chart makes its own.
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# By default the pods prefer different nodes and zones.
topologySpreadConstraints: []
podLabels: {}
podAnnotations: {}
# No user id, so that OpenShift can choose one. The image has its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop:
      - ALL
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
