import type { Config } from "../plan/config/schema.ts";
import { NAME, OWN_SECRET, SELECTOR, VERSION } from "./common.ts";
import { CONFIG_FILE, keyOf } from "./config-files.ts";
import type { Image, ManifestFlags } from "./settings.ts";

const CONFIG_FOLDER = "/etc/sluice";
const TLS_FOLDER = "/etc/sluice-tls";
/** After the drain, for the workers to end. */
const EXIT_SECONDS = 5;

function reference({ repository, tag, digest }: Image): string {
  return digest ? `${repository}@${digest}` : `${repository}:${tag ?? VERSION}`;
}

const probe = (path: string, periodSeconds: number, failureThreshold: number) => ({
  httpGet: { path, port: "metrics" },
  periodSeconds,
  timeoutSeconds: 5,
  failureThreshold,
});

const spreadOver = (topologyKey: string) => ({
  topologyKey,
  maxSkew: 1,
  whenUnsatisfiable: "ScheduleAnyway",
  labelSelector: { matchLabels: SELECTOR },
  matchLabelKeys: ["pod-template-hash"],
});

function container({ namespace, image = { repository: NAME }, tlsSecret }: ManifestFlags) {
  return {
    name: NAME,
    image: reference(image),
    imagePullPolicy: "IfNotPresent",
    args: [
      "serve",
      `--config=${CONFIG_FOLDER}/${CONFIG_FILE}`,
      "--listen=:8443",
      "--metrics-listen=:8080",
      "--workers=2",
      `--register-service=${namespace}/${NAME}:443`,
      tlsSecret ? `--cert-dir=${TLS_FOLDER}` : `--cert-secret=${namespace}/${OWN_SECRET}`,
    ],
    ports: [
      { name: "https", containerPort: 8443 },
      { name: "metrics", containerPort: 8080 },
    ],
    startupProbe: probe("/livez", 1, 300),
    readinessProbe: probe("/readyz", 2, 3),
    livenessProbe: probe("/livez", 10, 6),
    resources: { requests: { cpu: "500m", memory: "256Mi" }, limits: { memory: "2Gi" } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: [
      { name: "config", mountPath: CONFIG_FOLDER, readOnly: true },
      { name: "tmp", mountPath: "/tmp" },
      ...(tlsSecret ? [{ name: "tls", mountPath: TLS_FOLDER, readOnly: true }] : []),
    ],
  };
}

/** Files are listed only if one lies in a subfolder, since a change to the list replaces the pods. */
function configVolume(paths: readonly string[]) {
  const items = [CONFIG_FILE, ...paths].map((path) => ({ key: keyOf(path), path }));
  return { name: "config", configMap: { name: NAME, ...(paths.some((path) => path.includes("/")) && { items }) } };
}

export function podSpec(flags: ManifestFlags, { shutdown }: Config, modulePaths: readonly string[]) {
  return {
    serviceAccountName: NAME,
    priorityClassName: NAME,
    enableServiceLinks: false,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
    nodeSelector: { "kubernetes.io/os": "linux" },
    terminationGracePeriodSeconds: Math.ceil(shutdown.delaySeconds + shutdown.drainSeconds) + EXIT_SECONDS,
    topologySpreadConstraints: ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map(spreadOver),
    containers: [container(flags)],
    volumes: [
      configVolume(modulePaths),
      { name: "tmp", emptyDir: { sizeLimit: "64Mi" } },
      ...(flags.tlsSecret ? [{ name: "tls", secret: { secretName: flags.tlsSecret } }] : []),
    ],
  };
}
