// Rancher's RBAC kinds: the types of their fields, and what the snapshot keeps of them.
import { shape, type PolicyRule, type Read, type StoredObject } from "../../../sdk/index.ts";
import { policyRuleShape } from "../../../sdk/kube.ts";
import { MANAGEMENT_API_VERSION } from "../rules.ts";
import { holderKeys, subjectFields } from "./subjects.ts";

const { boolean, metadata, string, strings } = shape;

const policyRules: shape.Shape<PolicyRule[]> = shape.list(policyRuleShape);

export const roleTemplateShape = shape.object({
  metadata,
  builtin: boolean,
  context: string,
  locked: boolean,
  administrative: boolean,
  projectCreatorDefault: boolean,
  external: boolean,
  externalRules: policyRules,
  rules: policyRules,
  roleTemplateNames: strings,
});

export const globalRoleShape = shape.object({
  metadata,
  builtin: boolean,
  rules: policyRules,
  namespacedRules: shape.map(shape.nullable(policyRules)),
  inheritedClusterRoles: strings,
  inheritedFleetWorkspacePermissions: shape.object({ resourceRules: policyRules, workspaceVerbs: strings }),
});

export const globalBindingShape = shape.object({ metadata, ...subjectFields, globalRoleName: string });

const templateBinding = { metadata, ...subjectFields, roleTemplateName: string };
export const clusterBindingShape = shape.object({ ...templateBinding, clusterName: string });
export const projectBindingShape = shape.object({ ...templateBinding, projectName: string, serviceAccount: string });

export type RoleTemplate = shape.Infer<typeof roleTemplateShape>;
export type GlobalRole = shape.Infer<typeof globalRoleShape>;
export type GlobalBinding = shape.Infer<typeof globalBindingShape>;
export type ClusterBinding = shape.Infer<typeof clusterBindingShape>;
export type ProjectBinding = shape.Infer<typeof projectBindingShape>;

export type Stored<T> = StoredObject & Omit<T, "metadata">;

export const managementKind = (kind: string) => ({
  apiVersion: MANAGEMENT_API_VERSION,
  kind,
  resource: `${kind.toLowerCase()}s`,
});

export const roleTemplates: Read<Stored<RoleTemplate>> = {
  ...managementKind("RoleTemplate"),
  fields: ["context", "locked", "projectCreatorDefault", "external", "externalRules", "rules", "roleTemplateNames"],
  indexes: {
    parent: ({ roleTemplateNames }) => roleTemplateNames ?? [],
    creatorDefault: ({ projectCreatorDefault, locked }) => (projectCreatorDefault && !locked ? ["project"] : []),
  },
};

export const globalRoles: Read<Stored<GlobalRole>> = {
  ...managementKind("GlobalRole"),
  fields: ["rules", "namespacedRules", "inheritedClusterRoles", "inheritedFleetWorkspacePermissions"],
  indexes: { template: ({ inheritedClusterRoles }) => inheritedClusterRoles ?? [] },
};

export const globalBindings: Read<Stored<GlobalBinding>> = {
  ...managementKind("GlobalRoleBinding"),
  fields: ["userName", "groupPrincipalName", "globalRoleName", "metadata.deletionTimestamp"],
  indexes: { holder: (binding) => holderKeys(binding, "") },
};

const TEMPLATE_BINDING_FIELDS = ["userName", "groupName", "groupPrincipalName", "roleTemplateName"];

export const clusterBindings: Read<Stored<ClusterBinding>> = {
  ...managementKind("ClusterRoleTemplateBinding"),
  fields: [...TEMPLATE_BINDING_FIELDS, "clusterName"],
  indexes: { holder: (binding) => holderKeys(binding, binding.clusterName ?? "") },
};

export const projectBindings: Read<Stored<ProjectBinding>> = {
  ...managementKind("ProjectRoleTemplateBinding"),
  fields: [...TEMPLATE_BINDING_FIELDS, "projectName"],
  indexes: { holder: (binding) => holderKeys(binding, binding.projectName ?? "") },
};

export const clusters: Read = { ...managementKind("Cluster"), fields: [] };

interface Project extends StoredObject {
  spec?: { clusterName?: string | null } | null;
  status?: { backingNamespace?: string | null } | null;
}

export const projects: Read<Project> = {
  ...managementKind("Project"),
  fields: ["spec.clusterName", "status.backingNamespace"],
};
