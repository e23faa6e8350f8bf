image:
  repository: example.com:5000/sluice
  tag: "1.10"
  digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  pullPolicy: Always
imagePullSecrets: [{ name: pull }]
config:
  { version: 1, recording: { directory: /r }, lease: { name: "on" }, shutdown: { delaySeconds: 0, drainSeconds: 1.5 } }
files: { z.mjs: "", lib/a.mjs: "  a\n" }
openshiftDefaults: false
tls: { issuerRef: { kind: ClusterIssuer, name: ca } }
replicas: 0
workers: 3
resources: { requests: { cpu: "1", memory: 1Gi }, limits: { memory: 3Gi } }
autoscaling: { enabled: true, minReplicas: 3, maxReplicas: 9, targetCPUUtilizationPercentage: 80 }
podDisruptionBudget: { maxUnavailable: 50% }
service: { port: 8443 }
serviceMonitor: { enabled: true, interval: 1m, labels: { release: "no" } }
priorityClassName: system-cluster-critical
nodeSelector: { kubernetes.io/os: linux, pool: "1" }
tolerations: [{ operator: Exists }]
affinity: { nodeAffinity: {} }
topologySpreadConstraints: [{ topologyKey: rack, maxSkew: 2, whenUnsatisfiable: DoNotSchedule }]
podLabels: { team: a, app.kubernetes.io/name: other }
podAnnotations: { note: "two\nlines" }
podSecurityContext: { runAsNonRoot: true, runAsUser: 1000650000, seccompProfile: { type: RuntimeDefault } }
securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: false, capabilities: { drop: [ALL] } }
extraArgs: ["--a={{ .Values }}: <é>"]
extraEnv: [{ name: A, value: "1" }]
extraVolumes: [{ name: more, emptyDir: {} }]
extraVolumeMounts: [{ name: more, mountPath: /more }]
recordings: { volume: { persistentVolumeClaim: { claimName: "on" } } }
alerts: { enabled: true, labels: { release: "no" } }
dashboard: { enabled: true, labels: { grafana_dashboard: "yes" } }
networkPolicy:
  {
    enabled: true,
    webhookFrom: [{ ipBlock: { cidr: 192.0.2.0/24 } }],
    metricsFrom: [],
    egress: [{ ports: [{ port: 443 }] }],
  }
flowControl: { shares: 5 }
