// How the admission file reaches kube-apiserver: a Secret holds it, a file entry puts it on the control plane's
// machines, and a flag names it.
import { createHash } from "node:crypto";
import { equalJson, type shape } from "../../../sdk/index.ts";
import { isObject } from "../../../sdk/kube.ts";
import { CONFIG_FILE_FLAG } from "../common/pod-security.ts";
import { invalid } from "../common/review.ts";
import type { fileSource, ProvisioningCluster, RkeConfig, selectorFile } from "./cluster.ts";

export const SECRET_KEY = "admission-config-psact";
export const FILES_FIELD = "spec.rkeConfig.machineSelectorFiles";
const ARGUMENTS = "kube-apiserver-arg";
export const ARGUMENTS_FIELD = `spec.rkeConfig.machineGlobalConfig.${ARGUMENTS}`;
const CONTROL_PLANE = { "rke.cattle.io/control-plane-role": "true" };

type SelectorFile = shape.Infer<typeof selectorFile>;
type FileSource = shape.Infer<typeof fileSource>;

export interface Wiring {
  readonly secretName: string;
  readonly path: string;
  readonly flag: string;
}

export const secretNameOf = (clusterName: string): string => `${clusterName}-admission-configuration-psact`;

export const hashOf = (content: Buffer): string => createHash("sha256").update(content).digest("base64");

export function wiringOf({ metadata, spec }: ProvisioningCluster): Wiring {
  const version = spec?.kubernetesVersion ?? "";
  const distribution =
    ["k3s", "rke2"].find((name) => version.includes(name)) ?? (version.includes("-rancher") ? "rke" : "");
  const path = `/etc/rancher/${distribution}/config/rancher-psact.yaml`;
  return { secretName: secretNameOf(metadata?.name ?? ""), path, flag: `${CONFIG_FILE_FLAG}=${path}` };
}

const only = <T>(items: T[] | null | undefined) => (items?.length === 1 ? items[0] : undefined);
const isBlank = (source: FileSource | null | undefined) =>
  !source?.name && !source?.defaultPermissions && !source?.items?.length;

/** The entry's one item, if the entry is the admission file's and says nothing more. Its hash may be any. */
export function admissionItem(
  { machineLabelSelector: selector, fileSources }: SelectorFile,
  { secretName, path }: Wiring,
) {
  const { secret, configMap } = only(fileSources) ?? {};
  const item = only(secret?.items);
  const isForControlPlane = equalJson(selector?.matchLabels, CONTROL_PLANE) && !selector?.matchExpressions?.length;
  const isFromSecret = secret?.name === secretName && !secret.defaultPermissions && isBlank(configMap);
  const isPlain = item?.key === SECRET_KEY && item.path === path && !item.permissions && !item.dynamic;
  return isForControlPlane && isFromSecret && isPlain ? item : undefined;
}

export const hasFile = ({ machineSelectorFiles: files }: RkeConfig, wiring: Wiring, hash: string): boolean =>
  files?.some((file) => admissionItem(file, wiring)?.hash === hash) ?? false;

/** Takes the last entry for the admission file out and, given a hash, makes sure that there is one with it. */
export function setFile(config: RkeConfig, wiring: Wiring, hash: string | undefined): void {
  const files = config.machineSelectorFiles ?? [];
  const at = files.findLastIndex((file) => admissionItem(file, wiring));
  const [former] = at < 0 ? [] : files.splice(at, 1);
  if (hash !== undefined && !hasFile(config, wiring, hash)) {
    // The former entry is kept as it was spelled, so that a cluster already in step needs no patch.
    const file = former ?? {
      machineLabelSelector: { matchLabels: { ...CONTROL_PLANE } },
      fileSources: [{ secret: { name: wiring.secretName, items: [{ key: SECRET_KEY, path: wiring.path }] } }],
    };
    Object.assign(admissionItem(file, wiring) ?? {}, { hash });
    config.machineSelectorFiles = [...files, file];
  } else if (former && files.length === 0) {
    delete config.machineSelectorFiles;
  }
}

/** A value as Go prints it. */
function printed(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(printed).join(" ")}]`;
  if (!isObject(value)) return value === null ? "<nil>" : String(value as string | number | bigint | boolean);
  return `map[${Object.keys(value)
    .sort()
    .map((key) => `${key}:${printed(value[key])}`)
    .join(" ")}]`;
}

/** kube-apiserver's arguments, as Rancher will read them. */
export function argumentsOf(config: RkeConfig): string[] {
  const given = config.machineGlobalConfig?.[ARGUMENTS];
  if (given === undefined) return [];
  if (typeof given === "string") return [given];
  if (!Array.isArray(given)) throw invalid(ARGUMENTS_FIELD, "must be a string or a list", 500);
  return given.map((item: unknown) => printed((Array.isArray(item) ? item[0] : item) ?? "").trim());
}

export function setFlag(config: RkeConfig, { flag }: Wiring, isWanted: boolean): void {
  const given = argumentsOf(config);
  const args = isWanted ? (given.includes(flag) ? given : [flag, ...given]) : given.filter((arg) => arg !== flag);
  if (args.length > 0) (config.machineGlobalConfig ??= {})[ARGUMENTS] = args;
  else delete config.machineGlobalConfig?.[ARGUMENTS];
}
