// Workloads that differ as a cluster's do: each takes a seeded draw of the things that manifests are made of.
import type { Container, PodSpec } from "kubernetes-types/core/v1.js";

interface App {
  readonly name: string;
  readonly main: Container;
  readonly spec: PodSpec;
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
  readonly below: (limit: number) => number;
}

const WORDS = "cart search ledger mailer broker cache proxy indexer gallery billing relay audit".split(" ");
const LABELS = "app tier role track team release chart stage zone shard owner version".split(" ");
const ROOMY = { limits: { cpu: "2", memory: "1Gi" }, requests: { cpu: "250m", memory: "512Mi" } };
const SMALL = { limits: { memory: "64Mi" } };

const some = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));

function mount({ main, spec }: App, name: string, source: object, readOnly?: boolean): void {
  (spec.volumes ??= []).push({ name, ...source });
  (main.volumeMounts ??= []).push({ name, mountPath: `/var/lib/${name}`, readOnly });
}

const helper = (name: string, command: string): Container => ({
  name,
  image: `mirror.example.com/tools/${name}:1.9`,
  command: ["sh", "-c", command],
  resources: SMALL,
});

/** Each with the percentage of workloads that have it. The last three break the pod policy. */
const TRAITS: readonly (readonly [number, (app: App) => unknown])[] = [
  [
    70,
    ({ main, below }) => (main.ports = some(1 + below(3), (at) => ({ name: `port-${at}`, containerPort: 8080 + at }))),
  ],
  [
    55,
    ({ main, below }) =>
      (main.env = some(1 + below(9), (at) => ({
        name: `${WORDS[below(12)]?.toUpperCase()}_${at}`,
        value: "x".repeat(below(40)),
      }))),
  ],
  [
    25,
    ({ main }) => (main.env ??= []).push({ name: "POD_IP", valueFrom: { fieldRef: { fieldPath: "status.podIP" } } }),
  ],
  [
    20,
    ({ main, name }) => (main.env ??= []).push({ name: "TOKEN", valueFrom: { secretKeyRef: { name, key: "token" } } }),
  ],
  [10, ({ main, name }) => (main.envFrom = [{ configMapRef: { name } }])],
  [35, ({ main, below }) => (main.args = some(1 + below(8), (at) => `--${WORDS[below(12)]}-limit=${at * 100}`))],
  [20, ({ main }) => (main.command = ["sh", "-c", 'migrate --to "latest" && exec serve >/dev/null 2>&1'])],
  [35, ({ main }) => (main.readinessProbe = { httpGet: { path: "/ready", port: 8080 }, initialDelaySeconds: 5 })],
  [20, ({ main }) => (main.livenessProbe = { tcpSocket: { port: 8080 } })],
  [10, ({ main }) => (main.startupProbe = { exec: { command: ["test", "-e", "/tmp/up"] }, failureThreshold: 30 })],
  [8, ({ main }) => (main.lifecycle = { preStop: { exec: { command: ["sleep", "5"] } } })],
  [25, ({ main }) => (main.securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } })],
  [20, ({ spec }) => (spec.securityContext = { runAsUser: 1001, runAsNonRoot: true, fsGroup: 1001 })],
  [30, (app) => mount(app, "settings", { configMap: { name: app.name } }, true)],
  [25, (app) => mount(app, "scratch", { emptyDir: {} })],
  [15, (app) => mount(app, "keys", { secret: { secretName: app.name } }, true)],
  [15, (app) => mount(app, "data", { persistentVolumeClaim: { claimName: app.name } })],
  [8, (app) => mount(app, "logs", { hostPath: { path: "/var/log" } })],
  [20, ({ spec }) => spec.containers.push(helper("shipper", "tail -F /var/log/app.log"))],
  [15, ({ spec }) => (spec.initContainers = [helper("wait", "until nc -z db 5432; do sleep 1; done")])],
  [15, ({ spec, below }) => (spec.nodeSelector = { [`${LABELS[below(12)]}.example.com/pool`]: "general" })],
  [
    10,
    ({ spec }) => (spec.tolerations = [{ key: "dedicated", operator: "Equal", value: "batch", effect: "NoSchedule" }]),
  ],
  [
    12,
    ({ spec, labels }) => {
      const term = { labelSelector: { matchLabels: { ...labels } }, topologyKey: "kubernetes.io/hostname" };
      spec.affinity = {
        podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 50, podAffinityTerm: term }] },
      };
    },
  ],
  [
    80,
    ({ labels, below }) =>
      some(
        1 + below(4),
        () => (labels[`${below(3) ? "" : `${WORDS[below(12)]}.example.com/`}${LABELS[below(12)]}`] = "a"),
      ),
  ],
  [
    30,
    ({ annotations }) => Object.assign(annotations, { "prometheus.io/scrape": "true", "prometheus.io/port": "9102" }),
  ],
  [10, ({ annotations }) => (annotations["example.com/purpose"] = "Übersicht für das Team — 店舗")],
  [6, ({ main }) => (main.image = "nginx:1.27")],
  [6, ({ main }) => (main.resources = { requests: { cpu: "100m" } })],
  [4, ({ main }) => (main.securityContext = { privileged: true })],
];

function workloadOf({ name, spec, labels, annotations }: App, kind: string, namespace: string) {
  const template = {
    metadata: { labels, annotations },
    spec: kind === "Job" ? { ...spec, restartPolicy: "Never" } : spec,
  };
  const apiVersion = kind === "Job" ? "batch/v1" : "apps/v1";
  const selector = kind === "Job" ? undefined : { matchLabels: labels };
  return { apiVersion, kind, metadata: { name, namespace }, spec: { selector, template } };
}

/** Each has one pod. */
export function variedApps(count: number, namespace: string) {
  let seed = 20_251;
  const below = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  return some(count, (at) => {
    const name = `${WORDS[at % WORDS.length]}-${at}`;
    const main = {
      name,
      image: `registry.example.com/apps/${name}:${below(9)}.${below(30)}`,
      resources: below(2) ? ROOMY : SMALL,
    };
    const app: App = {
      name,
      main,
      spec: { containers: [main] },
      labels: { "app.kubernetes.io/name": name },
      annotations: {},
      below,
    };
    for (const [percent, add] of TRAITS) if (below(100) < percent) add(app);
    return workloadOf(app, ["Job", "StatefulSet"][below(8)] ?? "Deployment", namespace);
  });
}
