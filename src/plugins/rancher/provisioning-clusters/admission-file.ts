import { ADMISSION_CONFIGURATION, PLUGIN_NAME, type Policy } from "../common/pod-security.ts";
import { yamlScalar } from "./yaml-scalar.ts";

const MARGIN = "      ";

const line = (lead: string, text: string) =>
  MARGIN + lead + yamlScalar(text, MARGIN.length + lead.length, MARGIN.length + 2);

function section(name: string, values: Record<string, string | string[]>): string[] {
  const lines = Object.entries(values)
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .flatMap(([key, value]) =>
      typeof value === "string"
        ? [line(`${key}: `, value)]
        : [`${MARGIN}${key}:`, ...value.map((item) => line("- ", item))],
    );
  return lines.length > 0 ? [`    ${name}:`, ...lines] : [`    ${name}: {}`];
}

/** kube-apiserver's admission configuration for a policy, byte for byte as rancher-webhook writes it. */
export function admissionFileText(policy: Policy): string {
  return [
    `apiVersion: ${ADMISSION_CONFIGURATION.apiVersion}`,
    `kind: ${ADMISSION_CONFIGURATION.kind}`,
    "plugins:",
    "- configuration:",
    `    apiVersion: ${policy.apiVersion}`,
    ...section("defaults", policy.defaults),
    ...section("exemptions", policy.exemptions),
    `    kind: ${policy.kind}`,
    `  name: ${PLUGIN_NAME}`,
    '  path: ""',
    "",
  ].join("\n");
}
