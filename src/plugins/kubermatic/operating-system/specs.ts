// The specs of an OperatingSystemProfile and of the OperatingSystemConfigs that are generated from it.
import { expectShape, shape, type KubeObject } from "../../../sdk/index.ts";
import { flag, freeForm, integer, list, map, optional, struct, text, type Typed } from "./typed.ts";

/** Every version, as upstream registers it. */
export const OSM_API = { apiGroups: ["operatingsystemmanager.k8c.io"], apiVersions: ["*"] };

const cloudProvider = struct({ name: text, spec: freeForm });

const files = list(
  struct({
    path: text,
    permissions: integer,
    content: struct({ inline: optional(struct({ encoding: text, data: text })) }),
  }),
);

const units = list(
  struct({
    name: text,
    enable: optional(flag),
    mask: optional(flag),
    content: optional(text),
    dropIns: list(struct({ name: text, content: text })),
  }),
);

const modules = optional(
  struct({
    bootcmd: list(text),
    runcmd: list(text),
    rh_subscription: map(text),
    yum_repos: map(map(text)),
    yum_repo_dir: text,
  }),
);

const system = { osName: text, osVersion: text, provisioningUtility: text };

const profileStage = struct({
  units,
  files,
  modules,
  templates: map(text),
  supportedContainerRuntimes: list(struct({ name: text, files, templates: map(text) })),
});

export const profileSpec = struct({
  ...system,
  version: text,
  supportedCloudProviders: list(cloudProvider),
  bootstrapConfig: profileStage,
  provisioningConfig: profileStage,
});

const configStage = struct({ units, files, modules, userSSHKeys: list(text) });

export const configSpec = struct({
  ...system,
  cloudProvider,
  bootstrapConfig: configStage,
  provisioningConfig: configStage,
});

export function specOf<T>(type: Typed<T>, object: KubeObject | null, label: "object" | "oldObject"): T {
  expectShape(shape.object({}), object, label);
  return expectShape(type.shape, object?.spec ?? {}, `${label}.spec`);
}
