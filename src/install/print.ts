import { needsOpenshiftDefaults, openshiftObjects } from "../background/openshift-defaults.ts";
import { POLICY_DEFINITIONS } from "../background/policy-definitions.ts";
import { REPORT_DEFINITIONS } from "../background/reports/definitions.ts";
import { InputError } from "../base/errors.ts";
import { createLogger } from "../base/log.ts";
import { readDocuments } from "../documents/read.ts";
import { loadConfig } from "../plan/config/load.ts";
import { keepsReports, type Config } from "../plan/config/schema.ts";
import { readerFor } from "../plan/documents/read.ts";
import { planLocally } from "../plan/local.ts";
import { withObjects } from "../plan/objects/read.ts";
import type { PlanSpec } from "../plan/spec.ts";
import { openSource } from "../services/open-source.ts";
import { knownToChart } from "./chart/catalogue.ts";
import type { Manifest } from "./common.ts";
import { checkConfigMapSize, moduleFiles } from "./config-files.ts";
import { evaluate } from "./evaluate.ts";
import { OBJECTS } from "./objects/all.ts";
import { clusterPermissions, mergePermissions, namespacePermissions, ownPermissions } from "./permissions.ts";
import { rehearse } from "./rehearse.ts";
import type { ManifestFlags } from "./settings.ts";
import { toYaml } from "./to-yaml.ts";
import { valuesSchema } from "./values.ts";

/** A pod can write nowhere else. One that outgrows its volume is evicted, so that has room to spare. */
function recordingValues(file: string, { recording: { directory, maxMiB } }: Config) {
  if (directory === undefined) return {};
  if (!/^\/(?!(?:tmp|etc\/sluice)\/?$)./.test(directory))
    throw new InputError(`${file}: in a pod, recording.directory must be a full path of its own, such as /recordings`);
  return { recordings: { volume: { emptyDir: { sizeLimit: `${maxMiB * 2}Mi` } } } };
}

async function withGivenObjects(spec: PlanSpec, flags: ManifestFlags): Promise<PlanSpec> {
  if (flags.state === undefined && flags.kubeconfig === undefined) return spec;
  if (!spec.objects) throw new InputError(`${flags.config}: --state and --kubeconfig need the profile kyverno`);
  const source = await openSource(flags, createLogger("warn"));
  const whole = await withObjects(spec, source, flags.namespace).finally(() => source.close());
  // What a tenant's policy asks for is for an administrator to grant, and never comes by itself.
  return { ...whole, policies: whole.policies.filter(({ tenant }) => tenant === undefined) };
}

export async function printManifests(flags: ManifestFlags): Promise<string> {
  const site = { namespace: flags.namespace };
  const loaded = await loadConfig(flags.config, readerFor(flags.namespace), site);
  const { config } = loaded;
  const spec = await withGivenObjects(loaded.spec, flags);
  const { plan } = await planLocally(spec);
  for (const notice of spec.notices ?? []) console.error(`sluice: ${notice}`);
  const clusterRules = clusterPermissions(plan, config);
  const [document] = await readDocuments(flags.config);
  // The config without its defaults, so that a later version's apply.
  const mounted = { config: document?.value, files: Object.fromEntries(await moduleFiles(flags.config, loaded)) };
  checkConfigMapSize([toYaml(mounted.config), ...Object.values(mounted.files)]);
  await rehearse(flags.config, loaded, mounted.files, site);
  const chosen = {
    image: flags.image,
    replicas: flags.replicas,
    tls: { existingSecret: flags.tlsSecret ?? "" },
    openshiftDefaults: flags.openshiftDefaults,
    policyCrds: flags.policyCrds,
    ...Object.fromEntries((flags.with ?? []).map((extra) => [extra, { enabled: true }])),
    ...recordingValues(flags.config, config),
    rbac: { namespaceRules: namespacePermissions(plan, clusterRules) },
  };
  if (flags.output === "values") {
    const extraRules = mergePermissions(clusterRules, clusterPermissions(await knownToChart(plan), config));
    return toYaml({ ...chosen, ...mounted, rbac: { extraRules, ...chosen.rbac } });
  }
  const values = { ...valuesSchema.parse(chosen), ...mounted };
  const suppliesOpenshift = flags.openshiftDefaults && needsOpenshiftDefaults(config.profiles, spec.policies);
  const { crds = [], rbac = [] } = suppliesOpenshift ? await openshiftObjects() : {};
  const ownRules = ownPermissions(plan.policies);
  const own = evaluate(OBJECTS, {
    values,
    config,
    namespace: flags.namespace,
    clusterRules,
    ownRules,
    suppliesOpenshift,
  });
  // Deleting the objects must not delete a CRD, and with it all of its kind.
  return (
    flags.output === "crds"
      ? [
          ...crds,
          ...(spec.objects && flags.policyCrds ? POLICY_DEFINITIONS : []),
          ...(keepsReports(config) ? REPORT_DEFINITIONS : []),
        ]
      : [...rbac, ...(own as Manifest[])]
  )
    .map((object) => `---\n${toYaml(object)}`)
    .join("");
}
