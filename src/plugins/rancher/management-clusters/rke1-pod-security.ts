// An RKE1 cluster carries its template's policy inline, as a plugin of kube-apiserver's admission configuration.
import { equalJson, type View } from "../../../sdk/index.ts";
import { LOCAL_CLUSTER } from "../common/clusters.ts";
import {
  ADMISSION_CONFIGURATION,
  CONFIG_FILE_FLAG,
  kubernetesVersion,
  PLUGIN_NAME,
  policyOf,
  predatesPodSecurity,
} from "../common/pod-security.ts";
import { invalid } from "../common/review.ts";
import { TEMPLATE_FIELD, templateNameOf, unknownTemplate } from "../common/template.ts";
import type { ManagementCluster } from "./cluster.ts";

const VERSION_FIELD = "spec.rancherKubernetesEngineConfig.kubernetesVersion";
const KUBE_API_FIELD = "spec.rancherKubernetesEngineConfig.services.kubeApi";

const rke1ConfigOf = (cluster: ManagementCluster | undefined) =>
  cluster?.metadata?.name === LOCAL_CLUSTER ? undefined : cluster?.spec?.rancherKubernetesEngineConfig;

const pluginOf = (cluster: ManagementCluster | undefined) =>
  rke1ConfigOf(cluster)?.services?.kubeApi?.admissionConfiguration?.plugins?.find(({ name }) => name === PLUGIN_NAME);

/** Whether a cluster without a template still has the plugin that its last one gave it. */
function keepsDroppedPolicy(cluster: ManagementCluster, old: ManagementCluster | undefined): boolean {
  const [plugin, oldPlugin] = [pluginOf(cluster), pluginOf(old)];
  if (!plugin || !oldPlugin || !templateNameOf(old)) return false;
  return (
    (plugin.path ?? "") === (oldPlugin.path ?? "") &&
    equalJson(plugin.configuration ?? null, oldPlugin.configuration ?? null)
  );
}

export async function applyTemplate(
  cluster: ManagementCluster,
  old: ManagementCluster | undefined,
  templates: View,
): Promise<void> {
  const config = rke1ConfigOf(cluster);
  if (!config) return;
  const name = templateNameOf(cluster);
  if (!name) {
    const admission = config.services?.kubeApi?.admissionConfiguration;
    if (admission && keepsDroppedPolicy(cluster, old)) {
      admission.plugins = admission.plugins?.filter((plugin) => plugin.name !== PLUGIN_NAME);
    }
    return;
  }
  const template = await templates.getOrFetch(name);
  // The validator refuses a template that does not exist.
  if (!template) return;
  const configuration = policyOf(template, kubernetesVersion(config.kubernetesVersion, VERSION_FIELD));
  const plugin = pluginOf(cluster);
  if (plugin) {
    plugin.configuration = configuration;
    plugin.path &&= "";
  } else {
    const admission = (((config.services ??= {}).kubeApi ??= {}).admissionConfiguration ??= {
      ...ADMISSION_CONFIGURATION,
    });
    (admission.plugins ??= []).push({ name: PLUGIN_NAME, path: "", configuration });
  }
}

export async function checkTemplate(
  cluster: ManagementCluster,
  old: ManagementCluster | undefined,
  templates: View,
): Promise<void> {
  const config = rke1ConfigOf(cluster);
  if (!config) return;
  const version = kubernetesVersion(config.kubernetesVersion, VERSION_FIELD);
  const name = templateNameOf(cluster);
  const pluginRefusal = (fault: string) =>
    invalid(`${KUBE_API_FIELD}.admissionConfiguration`, `the ${PLUGIN_NAME} plugin ${fault}`);
  if (!name) {
    if (!keepsDroppedPolicy(cluster, old)) return;
    throw pluginRefusal(`came from the template ${templateNameOf(old)}: change or remove it too`);
  }
  if (predatesPodSecurity(version)) throw invalid(TEMPLATE_FIELD, "needs Kubernetes 1.23 or later");
  if (config.services?.kubeApi?.extraArgs?.[CONFIG_FILE_FLAG] !== undefined) {
    throw invalid(`${KUBE_API_FIELD}.extraArgs`, `${CONFIG_FILE_FLAG} may not be set together with a template`);
  }
  const template = await templates.getOrFetch(name);
  if (!template) throw unknownTemplate(name);
  if (!equalJson(policyOf(template, version), pluginOf(cluster)?.configuration)) {
    throw pluginRefusal(`must hold exactly the policy of the template ${name}`);
  }
}
