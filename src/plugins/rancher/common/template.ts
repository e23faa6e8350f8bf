// Pod Security admission configuration templates, and how clusters name them.
import { shape, type Read, type StoredObject } from "../../../sdk/index.ts";
import { MANAGEMENT_API_VERSION } from "../rules.ts";
import { invalid } from "./review.ts";

export const TEMPLATE_FIELD = "spec.defaultPodSecurityAdmissionConfigurationTemplateName";

const { string, strings } = shape;

export const MODES = ["enforce", "warn", "audit"] as const;
export const EXEMPTIONS = ["usernames", "runtimeClasses", "namespaces"] as const;

export const templateShape = shape.object({
  configuration: shape.object({
    defaults: shape.object({
      enforce: string,
      "enforce-version": string,
      warn: string,
      "warn-version": string,
      audit: string,
      "audit-version": string,
    }),
    exemptions: shape.object({ usernames: strings, runtimeClasses: strings, namespaces: strings }),
  }),
});

export const templates: Read = {
  apiVersion: MANAGEMENT_API_VERSION,
  kind: "PodSecurityAdmissionConfigurationTemplate",
  resource: "podsecurityadmissionconfigurationtemplates",
  fields: ["configuration"],
};

export interface TemplateUser {
  spec?: { defaultPodSecurityAdmissionConfigurationTemplateName?: string | null } | null;
}

export type StoredTemplateUser = StoredObject & TemplateUser;

/** Empty if the cluster names none. */
export const templateNameOf = (cluster: TemplateUser | undefined): string =>
  cluster?.spec?.defaultPodSecurityAdmissionConfigurationTemplateName ?? "";

export const unknownTemplate = (name: string) => invalid(TEMPLATE_FIELD, `the template ${name} does not exist`);
