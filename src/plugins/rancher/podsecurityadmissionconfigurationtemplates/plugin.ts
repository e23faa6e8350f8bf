import {
  definePlugin,
  expectShape,
  Refusal,
  type Cluster,
  type Context,
  type Read,
  type shape,
} from "../../../sdk/index.ts";
import { dnsLabelFault, dnsSubdomainFault, qualifiedName } from "../../../sdk/kube.ts";
import { listNames, MANAGEMENT_CLUSTERS, PROVISIONING_CLUSTERS } from "../common/clusters.ts";
import { parseInteger } from "../common/go-values.ts";
import { check, deletedName, onlyDropsFinalizers } from "../common/review.ts";
import {
  EXEMPTIONS,
  MODES,
  TEMPLATE_FIELD,
  templateNameOf,
  templates,
  templateShape,
  type StoredTemplateUser,
} from "../common/template.ts";
import { management, rancherRule } from "../rules.ts";

const BUILT_IN = ["rancher-privileged", "rancher-restricted"];
const LEVELS = ["privileged", "baseline", "restricted"];

const NAME_FAULTS = {
  usernames: (name: string) => (name ? undefined : "must not be empty"),
  runtimeClasses: dnsSubdomainFault,
  namespaces: dnsLabelFault,
};

const byTemplate = {
  fields: [TEMPLATE_FIELD],
  indexes: { template: (cluster: StoredTemplateUser) => [templateNameOf(cluster)].filter(Boolean) },
};
const managementClusters: Read<StoredTemplateUser> = { ...MANAGEMENT_CLUSTERS, ...byTemplate };
const provisioningClusters: Read<StoredTemplateUser> = { ...PROVISIONING_CLUSTERS, ...byTemplate };
const reads = { managementClusters, provisioningClusters };

function checkDeletion(name: string, cluster: Cluster<typeof reads>): void {
  if (BUILT_IN.includes(name)) throw new Refusal(`the template ${name} is built in, and may not be deleted`);
  const users = [cluster.managementClusters, cluster.provisioningClusters].flatMap((view) =>
    view.byIndex("template", name),
  );
  if (users.length === 0) return;
  const names = users.map(({ metadata }) => qualifiedName(metadata.name, metadata.namespace));
  throw new Refusal(`the template ${name} may not be deleted while clusters use it: ${listNames(names)}`, 400);
}

const levelFault = (level: string) => (LEVELS.includes(level) ? undefined : `must be one of ${LEVELS.join(", ")}`);

function versionFault(version: string): string | undefined {
  const isRelease = /^v1\.(?:0|[1-9]\d*)$/.test(version) && parseInteger(version.slice("v1.".length)) !== undefined;
  return isRelease || version === "latest" ? undefined : "must be latest, or a version such as v1.33";
}

function checkConfiguration({ configuration }: shape.Infer<typeof templateShape>, deny: Context["deny"]): void {
  for (const mode of MODES) {
    const [level, version] = [configuration?.defaults?.[mode], configuration?.defaults?.[`${mode}-version`]];
    if (level) check(`configuration.defaults.${mode}`, levelFault(level), 422);
    if (version) check(`configuration.defaults.${mode}-version`, versionFault(version), 422);
  }
  for (const list of EXEMPTIONS) {
    const seen = new Set<string>();
    for (const [at, name] of (configuration?.exemptions?.[list] ?? []).entries()) {
      const fault = NAME_FAULTS[list](name) ?? (seen.has(name) ? "is listed twice" : undefined);
      if (fault) deny(fault, { code: 422, field: `configuration.exemptions.${list}[${at}]` });
      seen.add(name);
    }
  }
}

export default definePlugin({
  rules: [
    rancherRule(management(templates.resource), "validate", ["CREATE", "UPDATE", "DELETE"], {
      failurePolicy: "Ignore",
    }),
  ],
  reads,

  validate(request, { cluster, deny }) {
    if (request.operation === "DELETE") checkDeletion(deletedName(request), cluster);
    else if (!onlyDropsFinalizers(request))
      checkConfiguration(expectShape(templateShape, request.object, "object", 500), deny);
  },
});
