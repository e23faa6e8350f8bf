// Keeps a cluster's admission file in step with the template that it names.
import { equalJson, Refusal } from "../../../sdk/index.ts";
import { retryOnConflict } from "../common/conflicts.ts";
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
  SECRET_KEY,
  secretNameOf,
  setFile,
  setFlag,
  wiringOf,
} from "./wiring.ts";

const versionOf = ({ spec }: ProvisioningCluster) =>
  kubernetesVersion(spec?.kubernetesVersion, "spec.kubernetesVersion");

export async function deleteSecret(
  clusterName: string,
  namespace: string,
  { cluster, write }: ProvisioningContext,
): Promise<void> {
  const name = secretNameOf(clusterName);
  if (await cluster.secrets.fetch(name, namespace)) await write.secrets.delete(name, namespace);
}

function storeSecret(clusterName: string, namespace: string, content: Buffer, { cluster, write }: ProvisioningContext) {
  const name = secretNameOf(clusterName);
  const data = { [SECRET_KEY]: content.toString("base64") };
  return retryOnConflict(async () => {
    const stored = await cluster.secrets.fetch(name, namespace);
    if (stored) return equalJson(stored.data, data) || write.secrets.update({ ...stored, data });
    const labels = { "resources.cattle.io/backup": "true" };
    const annotations = { "rke.cattle.io/object-authorized-for-clusters": clusterName };
    return write.secrets.create({ metadata: { name, namespace, labels, annotations }, type: "Opaque", data });
  });
}

export async function applyTemplate(
  cluster: ProvisioningCluster,
  namespace: string,
  context: ProvisioningContext,
): Promise<void> {
  const config = managedConfigOf(cluster);
  if (!config) return;
  const version = versionOf(cluster);
  if (predatesPodSecurity(version) || cluster.metadata?.deletionTimestamp) return;
  const [clusterName, templateName, wiring] = [cluster.metadata?.name, templateNameOf(cluster), wiringOf(cluster)];
  let content: Buffer | undefined;
  if (templateName) {
    const template = await context.cluster.templates.getOrFetch(templateName);
    if (!template) throw unknownTemplate(templateName);
    if (!clusterName)
      throw invalid(TEMPLATE_FIELD, "needs metadata.name, which the template's Secret is named after", 500);
    content = Buffer.from(admissionFileText(policyOf(template, version)));
    await storeSecret(clusterName, namespace, content, context);
  }
  setFile(config, wiring, content && hashOf(content));
  setFlag(config, wiring, content !== undefined);
  // Last, so that a request refused above leaves the running cluster its Secret.
  if (!content && clusterName) await deleteSecret(clusterName, namespace, context);
}

async function checkUnwired(
  cluster: ProvisioningCluster,
  config: RkeConfig,
  namespace: string,
  context: ProvisioningContext,
) {
  const wiring = wiringOf(cluster);
  const leftOver = (what: string) => new Refusal(`${what} is left over, though the cluster names no template`, 500);
  if (await context.cluster.secrets.fetch(wiring.secretName, namespace))
    throw leftOver(`the Secret ${namespace}/${wiring.secretName}`);
  if (config.machineSelectorFiles?.some((file) => admissionItem(file, wiring)))
    throw leftOver(`${FILES_FIELD}: the entry for ${wiring.path}`);
  if (argumentsOf(config).includes(wiring.flag)) throw leftOver(`${ARGUMENTS_FIELD}: ${wiring.flag}`);
}

/** Confirms the mutator's work, which another webhook may have undone. */
export async function checkTemplate(
  cluster: ProvisioningCluster,
  namespace: string,
  context: ProvisioningContext,
): Promise<void> {
  const config = managedConfigOf(cluster);
  if (!config || cluster.metadata?.deletionTimestamp) return;
  const templateName = templateNameOf(cluster);
  if (!templateName) return checkUnwired(cluster, config, namespace, context);
  if (predatesPodSecurity(versionOf(cluster)) || !(await context.cluster.templates.getOrFetch(templateName))) return;
  const wiring = wiringOf(cluster);
  const secret = await context.cluster.secrets.fetch(wiring.secretName, namespace);
  if (!secret)
    throw invalid(TEMPLATE_FIELD, `the template's Secret ${namespace}/${wiring.secretName} does not exist`, 500);
  if (!hasFile(config, wiring, hashOf(Buffer.from(secret.data?.[SECRET_KEY] ?? "", "base64")))) {
    throw invalid(
      FILES_FIELD,
      `lacks the entry for ${wiring.path} with the hash of the Secret ${wiring.secretName}`,
      500,
    );
  }
  if (!argumentsOf(config).includes(wiring.flag)) throw invalid(ARGUMENTS_FIELD, `lacks ${wiring.flag}`, 500);
}
