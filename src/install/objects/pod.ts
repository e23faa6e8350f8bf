import { NAME, OWN_SECRET, SELECTOR } from "../common.ts";
import { CONFIG_FILE, SLASH_IN_KEY } from "../config-files.ts";
import { anyKeyHas, choose, either, fail, merged, not, replace, startsWith, sumRoundedUp, text } from "../operators.ts";
import { each, ifSet, mapOf, when, yamlText, type Term } from "../terms.ts";
import { metadata, mountedSecret, namespace, setting, values, version } from "./given.ts";

const CONFIG_FOLDER = "/etc/sluice";
const TLS_FOLDER = "/etc/sluice-tls";
/** After the drain, for the workers to end. */
const EXIT_SECONDS = 5;

const { image, files, recordings } = values;
const recordingFolder = setting("recording", "directory");
const keyOf = (path: Term) => replace("/", SLASH_IN_KEY, path);

export const CONFIG_MAP = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: metadata(),
  data: mapOf(
    [CONFIG_FILE, yamlText(values.config)],
    each(files, (source, path) => [keyOf(path), source]),
  ),
};

/** What the gateway's pods and the uninstall hook's have in common. */
export const POD_SETTINGS = {
  serviceAccountName: NAME,
  priorityClassName: either(values.priorityClassName, NAME),
  enableServiceLinks: false,
  securityContext: values.podSecurityContext,
  imagePullSecrets: ifSet(values.imagePullSecrets),
  nodeSelector: ifSet(values.nodeSelector),
  tolerations: ifSet(values.tolerations),
};

export const CONTAINER_SETTINGS = {
  image: choose(
    image.digest,
    text`${image.repository}@${image.digest}`,
    text`${image.repository}:${either(image.tag, version)}`,
  ),
  imagePullPolicy: image.pullPolicy,
  securityContext: values.securityContext,
  terminationMessagePolicy: "FallbackToLogsOnError",
};

const probe = (path: string, periodSeconds: number, failureThreshold: number) => ({
  httpGet: { path, port: "metrics" },
  periodSeconds,
  timeoutSeconds: 5,
  failureThreshold,
});

const spreadOver = (topologyKey: string) =>
  when(not(values.topologySpreadConstraints), {
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: "ScheduleAnyway",
    labelSelector: { matchLabels: SELECTOR },
    matchLabelKeys: ["pod-template-hash"],
  });

const container = {
  name: NAME,
  ...CONTAINER_SETTINGS,
  args: [
    "serve",
    `--config=${CONFIG_FOLDER}/${CONFIG_FILE}`,
    "--listen=:8443",
    "--metrics-listen=:8080",
    text`--workers=${values.workers}`,
    text`--register-service=${namespace}/${NAME}:${values.service.port}`,
    choose(mountedSecret, `--cert-dir=${TLS_FOLDER}`, text`--cert-secret=${namespace}/${OWN_SECRET}`),
    each(values.extraArgs),
  ],
  env: ifSet(values.extraEnv),
  ports: [
    { name: "https", containerPort: 8443 },
    { name: "metrics", containerPort: 8080 },
  ],
  startupProbe: probe("/livez", 1, 300),
  readinessProbe: probe("/readyz", 2, 3),
  livenessProbe: probe("/livez", 10, 6),
  resources: values.resources,
  volumeMounts: [
    { name: "config", mountPath: CONFIG_FOLDER, readOnly: true },
    { name: "tmp", mountPath: "/tmp" },
    when(mountedSecret, { name: "tls", mountPath: TLS_FOLDER, readOnly: true }),
    when(
      recordings.volume,
      when(
        not(startsWith("/", recordingFolder)),
        fail("recordings.volume needs a full path in config.recording.directory"),
      ),
    ),
    when(recordings.volume, { name: "recordings", mountPath: recordingFolder }),
    each(values.extraVolumeMounts),
  ],
};

/** Files are listed only if one lies in a subfolder, since a change to the list replaces the pods. */
const items = when(anyKeyHas("/", files), [
  { key: CONFIG_FILE, path: CONFIG_FILE },
  each(files, (_, path) => ({ key: keyOf(path), path })),
]);

export const GATEWAY_POD = {
  ...POD_SETTINGS,
  terminationGracePeriodSeconds: sumRoundedUp(
    setting("shutdown", "delaySeconds"),
    setting("shutdown", "drainSeconds"),
    EXIT_SECONDS,
  ),
  affinity: ifSet(values.affinity),
  topologySpreadConstraints: [
    each(values.topologySpreadConstraints),
    ...["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map(spreadOver),
  ],
  containers: [container],
  volumes: [
    { name: "config", configMap: { name: NAME, items } },
    { name: "tmp", emptyDir: { sizeLimit: "64Mi" } },
    when(mountedSecret, { name: "tls", secret: { secretName: mountedSecret } }),
    when(recordings.volume, merged({ name: "recordings" }, recordings.volume)),
    each(values.extraVolumes),
  ],
};
