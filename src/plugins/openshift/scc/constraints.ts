// The SecurityContextConstraints kind, and the defaults that OpenShift gives it.
import { shape } from "../../../sdk/index.ts";
import { seLinuxOptions } from "../../../sdk/kube.ts";
import { VOLUME_TYPES } from "./strategies/volumes.ts";

export const SCC_GROUP = "security.openshift.io";
export const SCC_RESOURCE = "securitycontextconstraints";

const groupStrategy = shape.object({
  type: shape.string,
  ranges: shape.list(shape.object({ min: shape.integer, max: shape.integer })),
});

export const sccShape = shape.object({
  priority: shape.integer,
  users: shape.strings,
  groups: shape.strings,
  allowPrivilegedContainer: shape.boolean,
  allowPrivilegeEscalation: shape.boolean,
  defaultAllowPrivilegeEscalation: shape.boolean,
  readOnlyRootFilesystem: shape.boolean,
  allowHostDirVolumePlugin: shape.boolean,
  allowHostIPC: shape.boolean,
  allowHostNetwork: shape.boolean,
  allowHostPID: shape.boolean,
  allowHostPorts: shape.boolean,
  userNamespaceLevel: shape.string,
  allowedCapabilities: shape.strings,
  defaultAddCapabilities: shape.strings,
  requiredDropCapabilities: shape.strings,
  allowedUnsafeSysctls: shape.strings,
  forbiddenSysctls: shape.strings,
  seccompProfiles: shape.strings,
  volumes: shape.strings,
  allowedFlexVolumes: shape.list(shape.object({ driver: shape.string })),
  runAsUser: shape.object({
    type: shape.string,
    uid: shape.integer,
    uidRangeMin: shape.integer,
    uidRangeMax: shape.integer,
  }),
  seLinuxContext: shape.object({ type: shape.string, seLinuxOptions }),
  fsGroup: groupStrategy,
  supplementalGroups: groupStrategy,
});

export type Scc = shape.Infer<typeof sccShape>;
export type GroupStrategy = shape.Infer<typeof groupStrategy>;

/** `allowHostDirVolumePlugin` overrules the list wherever the two disagree. */
function defaultVolumes({ volumes, allowHostDirVolumePlugin }: Scc): string[] {
  if (volumes?.length === 0) return [allowHostDirVolumePlugin ? "hostPath" : "none"];
  const types = new Set(volumes ?? ["*"]);
  if (!allowHostDirVolumePlugin) {
    if (types.delete("*")) for (const type of VOLUME_TYPES) types.add(type);
    types.delete("hostPath");
  } else if (!types.has("*")) {
    types.add("hostPath");
  }
  return [...types].sort();
}

const defaultGroups = (strategy: GroupStrategy | null | undefined) => ({
  ...strategy,
  type: strategy?.type || "RunAsAny",
});

/** The fields that have a default, each with its value once defaulted. */
export function defaultedFields(scc: Scc) {
  return {
    users: scc.users ?? [],
    groups: scc.groups ?? [],
    allowPrivilegedContainer: scc.allowPrivilegedContainer ?? false,
    allowPrivilegeEscalation: scc.allowPrivilegeEscalation ?? true,
    readOnlyRootFilesystem: scc.readOnlyRootFilesystem ?? false,
    allowHostDirVolumePlugin: scc.allowHostDirVolumePlugin ?? false,
    allowHostIPC: scc.allowHostIPC ?? false,
    allowHostNetwork: scc.allowHostNetwork ?? false,
    allowHostPID: scc.allowHostPID ?? false,
    allowHostPorts: scc.allowHostPorts ?? false,
    volumes: defaultVolumes(scc),
    fsGroup: defaultGroups(scc.fsGroup),
    supplementalGroups: defaultGroups(scc.supplementalGroups),
    // OpenShift's CRD requires these four keys, though each may be null.
    priority: scc.priority ?? null,
    allowedCapabilities: scc.allowedCapabilities ?? null,
    defaultAddCapabilities: scc.defaultAddCapabilities ?? null,
    requiredDropCapabilities: scc.requiredDropCapabilities ?? null,
  } satisfies Scc;
}

export type DefaultedScc = Scc & ReturnType<typeof defaultedFields>;
