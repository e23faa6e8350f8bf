import { readDocuments } from "../documents/read.ts";
import { loadConfig } from "../plan/config/load.ts";
import { planLocally } from "../plan/local.ts";
import { knownToChart } from "./chart/catalogue.ts";
import type { Manifest } from "./common.ts";
import { checkConfigMapSize, moduleFiles } from "./config-files.ts";
import { evaluate } from "./evaluate.ts";
import { OBJECTS } from "./objects/all.ts";
import { isCrd, needsOpenshiftDefaults, openshiftDefaults } from "./openshift.ts";
import { clusterPermissions, mergePermissions, namespacePermissions } from "./permissions.ts";
import type { ManifestFlags } from "./settings.ts";
import { toYaml } from "./to-yaml.ts";
import { valuesSchema } from "./values.ts";

export async function printManifests(flags: ManifestFlags): Promise<string> {
  const loaded = await loadConfig(flags.config);
  const { config, spec } = loaded;
  const { plan } = await planLocally(spec);
  const clusterRules = clusterPermissions(plan, config);
  const [document] = await readDocuments(flags.config);
  // The config without its defaults, so that a later version's apply.
  const mounted = { config: document?.value, files: Object.fromEntries(await moduleFiles(flags.config, loaded)) };
  checkConfigMapSize([toYaml(mounted.config), ...Object.values(mounted.files)]);
  const chosen = {
    image: flags.image,
    replicas: flags.replicas,
    tls: { existingSecret: flags.tlsSecret ?? "" },
    openshiftDefaults: flags.openshiftDefaults,
    rbac: { namespaceRules: namespacePermissions(plan, clusterRules) },
  };
  if (flags.output === "values") {
    const extraRules = mergePermissions(clusterRules, clusterPermissions(await knownToChart(plan), config));
    return toYaml({ ...chosen, ...mounted, rbac: { extraRules, ...chosen.rbac } });
  }
  const values = { ...valuesSchema.parse(chosen), ...mounted };
  const all = [
    ...(flags.openshiftDefaults && needsOpenshiftDefaults(loaded) ? await openshiftDefaults() : []),
    ...(evaluate(OBJECTS, { values, config, namespace: flags.namespace, clusterRules }) as Manifest[]),
  ];
  return (flags.output === "crds" ? all.filter(isCrd) : all).map((object) => `---\n${toYaml(object)}`).join("");
}
