// Wires a cluster to the admission file of the template that it names. The controller writes the file itself.
import { Refusal, type StoredObject } from "../../../sdk/index.ts";
import { kubernetesVersion, policyOf, predatesPodSecurity } from "../common/pod-security.ts";
import { invalid } from "../common/review.ts";
import { TEMPLATE_FIELD, templateNameOf, unknownTemplate } from "../common/template.ts";
import { admissionFileText } from "./admission-file.ts";
import { managedConfigOf, type ProvisioningCluster, type ProvisioningContext, type RkeConfig } from "./cluster.ts";
import {
  admissionItem,
  ARGUMENTS_FIELD,
  argumentsOf,
  FILES_FIELD,
  hasFile,
  hashOf,
  setFile,
  setFlag,
  wiringOf,
} from "./wiring.ts";

const versionOf = ({ spec }: ProvisioningCluster) =>
  kubernetesVersion(spec?.kubernetesVersion, "spec.kubernetesVersion");

export const admissionFileOf = (cluster: ProvisioningCluster, template: StoredObject): Buffer =>
  Buffer.from(admissionFileText(policyOf(template, versionOf(cluster))));

export async function applyTemplate(cluster: ProvisioningCluster, context: ProvisioningContext): Promise<void> {
  const config = managedConfigOf(cluster);
  if (!config) return;
  if (predatesPodSecurity(versionOf(cluster)) || cluster.metadata?.deletionTimestamp) return;
  const [clusterName, templateName, wiring] = [cluster.metadata?.name, templateNameOf(cluster), wiringOf(cluster)];
  let content: Buffer | undefined;
  if (templateName) {
    const template = await context.cluster.templates.getOrFetch(templateName);
    if (!template) throw unknownTemplate(templateName);
    if (!clusterName)
      throw invalid(TEMPLATE_FIELD, "needs metadata.name, which the template's Secret is named after", 500);
    content = admissionFileOf(cluster, template);
  }
  setFile(config, wiring, content && hashOf(content));
  setFlag(config, wiring, content !== undefined);
}

function checkUnwired(cluster: ProvisioningCluster, config: RkeConfig): void {
  const wiring = wiringOf(cluster);
  const leftOver = (what: string) => new Refusal(`${what} is left over, though the cluster names no template`, 500);
  if (config.machineSelectorFiles?.some((file) => admissionItem(file, wiring)))
    throw leftOver(`${FILES_FIELD}: the entry for ${wiring.path}`);
  if (argumentsOf(config).includes(wiring.flag)) throw leftOver(`${ARGUMENTS_FIELD}: ${wiring.flag}`);
}

/** Confirms the mutator's work, which another webhook may have undone. */
export async function checkTemplate(cluster: ProvisioningCluster, context: ProvisioningContext): Promise<void> {
  const config = managedConfigOf(cluster);
  if (!config || cluster.metadata?.deletionTimestamp) return;
  const templateName = templateNameOf(cluster);
  if (!templateName) return checkUnwired(cluster, config);
  if (predatesPodSecurity(versionOf(cluster))) return;
  const template = await context.cluster.templates.getOrFetch(templateName);
  if (!template) return;
  const wiring = wiringOf(cluster);
  if (!hasFile(config, wiring, hashOf(admissionFileOf(cluster, template)))) {
    throw invalid(
      FILES_FIELD,
      `lacks the entry for ${wiring.path} from the Secret ${wiring.secretName}, with the hash of the template`,
      500,
    );
  }
  if (!argumentsOf(config).includes(wiring.flag)) throw invalid(ARGUMENTS_FIELD, `lacks ${wiring.flag}`, 500);
}
