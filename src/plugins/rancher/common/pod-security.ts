// From a template and a Kubernetes version to the configuration of kube-apiserver's PodSecurity plugin.
import parseVersion from "semver/functions/parse.js";
import type SemVer from "semver/classes/semver.js";
import { expectShape, type StoredObject } from "../../../sdk/index.ts";
import { invalid } from "./review.ts";
import { EXEMPTIONS, MODES, TEMPLATE_FIELD, templateShape } from "./template.ts";

export const ADMISSION_CONFIGURATION = { apiVersion: "apiserver.config.k8s.io/v1", kind: "AdmissionConfiguration" };
export const PLUGIN_NAME = "PodSecurity";
export const CONFIG_FILE_FLAG = "admission-control-config-file";

export interface Policy {
  apiVersion: string;
  kind: string;
  defaults: Record<string, string>;
  exemptions: Record<string, string[]>;
}

export function kubernetesVersion(text: string | null | undefined, field: string): SemVer {
  // The library would also take outer spaces and a missing v.
  const version = text && /^v\d\S*$/.test(text) && parseVersion(text);
  if (!version) throw invalid(field, "must be v and a semantic version, such as v1.33.5+rke2r1", 500);
  return version;
}

export const predatesPodSecurity = (version: SemVer): boolean => version.compare("1.23.0-rancher0") < 0;

function policyVersion(version: SemVer): string {
  if (version.compare("1.25.0-rancher0") >= 0) return "v1";
  if (!predatesPodSecurity(version) && version.compare("1.24.99-rancher-0") <= 0) return "v1beta1";
  throw invalid(TEMPLATE_FIELD, `Kubernetes ${version.raw} has no Pod Security configuration format`, 500);
}

/** Empty strings and lists are left out. The result shares nothing with the template. */
export function policyOf(template: StoredObject, version: SemVer): Policy {
  const { configuration } = expectShape(templateShape, template, `template ${template.metadata.name}`, 500);
  const policy: Policy = {
    apiVersion: `pod-security.admission.config.k8s.io/${policyVersion(version)}`,
    kind: "PodSecurityConfiguration",
    defaults: {},
    exemptions: {},
  };
  for (const key of MODES.flatMap((mode) => [mode, `${mode}-version` as const])) {
    const value = configuration?.defaults?.[key];
    if (value) policy.defaults[key] = value;
  }
  for (const key of EXEMPTIONS) {
    const names = configuration?.exemptions?.[key];
    if (names?.length) policy.exemptions[key] = [...names];
  }
  return policy;
}
