import { readDocuments } from "../documents/read.ts";
import type { JsonObject } from "../kube/json.ts";
import { loadConfig, type LoadedConfig } from "../plan/config/load.ts";
import { planLocally } from "../plan/local.ts";
import type { Permission } from "../sdk/plugin.ts";
import { unconfigured } from "./chart-data.ts";
import { metadata, NAME, type Manifest } from "./common.ts";
import { configMapData, moduleFiles, restartChecksum } from "./config-files.ts";
import { isCrd, needsOpenshiftDefaults, openshiftDefaults } from "./openshift.ts";
import { mergePermissions } from "./permissions.ts";
import { podSpec } from "./pod.ts";
import { accessObjects, clusterPermissions } from "./rbac.ts";
import type { ManifestFlags } from "./settings.ts";
import { toYaml } from "./to-yaml.ts";
import { workloadObjects } from "./workload.ts";

interface Installation extends LoadedConfig {
  /** The config without its defaults, so that a later version's apply. */
  readonly written: JsonObject;
  readonly files: ReadonlyMap<string, string>;
  readonly clusterRules: readonly Permission[];
}

async function readInstallation(file: string): Promise<Installation> {
  const loaded = await loadConfig(file);
  const [document] = await readDocuments(file);
  return {
    ...loaded,
    written: document?.value as JsonObject,
    files: await moduleFiles(file, loaded),
    clusterRules: clusterPermissions(loaded.config, (await planLocally(loaded.spec)).plan.policies),
  };
}

async function objects(flags: ManifestFlags, installation: Installation): Promise<Manifest[]> {
  const { config, written, files, clusterRules } = installation;
  const data = configMapData(toYaml(written), files);
  return [
    ...(flags.openshiftDefaults && needsOpenshiftDefaults(installation) ? await openshiftDefaults() : []),
    ...accessObjects(flags, config, clusterRules),
    { apiVersion: "v1", kind: "ConfigMap", metadata: metadata(NAME, flags.namespace), data },
    ...workloadObjects(flags, podSpec(flags, config, [...files.keys()]), restartChecksum(written)),
  ];
}

async function chartValues(flags: ManifestFlags, { config, spec, written, files, clusterRules }: Installation) {
  const builtIns = spec.policies.filter(({ source }) => "profile" in source);
  const known = await Promise.all(builtIns.map(({ name, source }) => unconfigured(name, source)));
  return {
    image: flags.image,
    replicas: flags.replicas,
    config: written,
    files: Object.fromEntries(files),
    rbac: { extraRules: mergePermissions(clusterRules, clusterPermissions(config, known)) },
    tls: { existingSecret: flags.tlsSecret ?? "" },
    openshiftDefaults: flags.openshiftDefaults,
  };
}

export async function printManifests(flags: ManifestFlags): Promise<string> {
  const installation = await readInstallation(flags.config);
  if (flags.output === "values") return toYaml(await chartValues(flags, installation));
  const all = await objects(flags, installation);
  return (flags.output === "crds" ? all.filter(isCrd) : all).map((object) => `---\n${toYaml(object)}`).join("");
}
