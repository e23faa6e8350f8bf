import { isObject, type JsonObject } from "../json.ts";
import { Quantity } from "../quantity.ts";
import { canonicalQuantities, ensure, fill, objectsAt, omitZero } from "./fields.ts";

const FILE_MODE = 0o644;
const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];

export const startedContainers = (spec: JsonObject) => [
  ...objectsAt(spec, "initContainers"),
  ...objectsAt(spec, "containers"),
];

/** Only an image that is pinned, by a digest alone or by a tag other than `latest`, is not pulled every time. */
function pullPolicy(image: unknown): string {
  const [name = "", digest] = typeof image === "string" ? image.split("@") : [];
  const tag = /:([^:/]+)$/.exec(name)?.[1] ?? (digest || !name ? "" : "latest");
  return tag === "latest" ? "Always" : "IfNotPresent";
}

function defaultDownwardApi(holders: JsonObject[]): void {
  fill(objectsAt(holders, "fieldRef"), { apiVersion: "v1" });
  for (const reference of objectsAt(holders, "resourceFieldRef"))
    reference.divisor = Quantity.parse(reference.divisor ?? 0)?.toString() ?? reference.divisor;
}

function defaultContainer(container: JsonObject): void {
  omitZero(container, "command args workingDir ports envFrom env volumeMounts volumeDevices stdin stdinOnce tty");
  omitZero(objectsAt(container, "env"), "value");
  omitZero(objectsAt(container, "ports"), "hostPort name");
  omitZero(objectsAt(container, "volumeMounts"), "readOnly subPath");
  omitZero(objectsAt(container, "securityContext.capabilities"), "add drop");
  omitZero(ensure(container, "resources"), "limits requests claims");
  canonicalQuantities(container, "resources.limits", "resources.requests");
  fill(container, {
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
    imagePullPolicy: pullPolicy(container.image),
  });
  fill(objectsAt(container, "ports"), { protocol: "TCP" });
  defaultDownwardApi(objectsAt(container, "env.valueFrom"));

  const probes = PROBES.flatMap((probe) => objectsAt(container, probe));
  omitZero(probes, "initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold");
  fill(probes, { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 });
  fill(objectsAt(probes, "grpc"), { service: "" });
  const handlers = [...probes, ...["postStart", "preStop"].flatMap((it) => objectsAt(container, `lifecycle.${it}`))];
  fill(objectsAt(handlers, "httpGet"), { path: "/", scheme: "HTTP" });
}

export function defaultClaimSpec(spec: JsonObject): void {
  fill(spec, { volumeMode: "Filesystem", resources: {} });
  canonicalQuantities(spec, "resources.limits", "resources.requests");
}

function defaultVolume(volume: JsonObject): void {
  if (Object.keys(volume).every((key) => key === "name")) volume.emptyDir = {};
  for (const source of ["secret", "configMap", "downwardAPI", "projected"])
    fill(objectsAt(volume, source), { defaultMode: FILE_MODE });
  fill(objectsAt(volume, "hostPath"), { type: "" });
  fill(objectsAt(volume, "projected.sources.serviceAccountToken"), { expirationSeconds: 3600 });
  fill(objectsAt(volume, "iscsi"), { iscsiInterface: "default" });
  fill(objectsAt(volume, "rbd"), { pool: "rbd", user: "admin", keyring: "/etc/ceph/keyring" });
  defaultDownwardApi([
    ...objectsAt(volume, "downwardAPI.items"),
    ...objectsAt(volume, "projected.sources.downwardAPI.items"),
  ]);
  objectsAt(volume, "ephemeral.volumeClaimTemplate.spec").forEach(defaultClaimSpec);
  const { emptyDir } = volume;
  if (isObject(emptyDir) && emptyDir.sizeLimit !== undefined)
    emptyDir.sizeLimit = Quantity.parse(emptyDir.sizeLimit)?.toString() ?? emptyDir.sizeLimit;
}

/** What pods and pod templates share. */
export function defaultPodSpec(spec: JsonObject): void {
  omitZero(
    spec,
    "hostNetwork hostPID hostIPC nodeName nodeSelector priorityClassName serviceAccountName serviceAccount",
  );
  omitZero(spec, "volumes initContainers ephemeralContainers imagePullSecrets tolerations topologySpreadConstraints");
  fill(spec, {
    restartPolicy: "Always",
    terminationGracePeriodSeconds: 30,
    dnsPolicy: "ClusterFirst",
    securityContext: {},
    schedulerName: "default-scheduler",
    serviceAccountName: spec.serviceAccount,
  });
  if (spec.serviceAccountName) spec.serviceAccount = spec.serviceAccountName;
  canonicalQuantities(spec, "overhead", "resources.limits", "resources.requests");
  [...startedContainers(spec), ...objectsAt(spec, "ephemeralContainers")].forEach(defaultContainer);
  objectsAt(spec, "volumes").forEach(defaultVolume);
}

export function defaultPod(pod: JsonObject): void {
  const spec = ensure(pod, "spec");
  defaultPodSpec(spec);
  fill(spec, { enableServiceLinks: true });
  for (const container of startedContainers(spec)) {
    const resources = ensure(container, "resources");
    if (isObject(resources.limits)) fill(ensure(resources, "requests"), resources.limits);
    if (spec.hostNetwork === true)
      for (const port of objectsAt(container, "ports")) fill(port, { hostPort: port.containerPort });
  }
  fill(pod, { status: {} });
}
