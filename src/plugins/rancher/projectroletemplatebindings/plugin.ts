import { definePlugin, rbacReads, type Cluster, type Context, type UserInfo } from "../../../sdk/index.ts";
import { backingNamespaceOf } from "../projects/backing-namespace.ts";
import { checkFixed, decode, invalid, referenced, required } from "../rbac/checks.ts";
import { heldInCluster, heldInProject, heldThroughRbac, holderKey } from "../rbac/holdings.ts";
import {
  clusterBindings,
  clusters,
  projectBindings,
  projectBindingShape,
  projects,
  roleTemplates,
  type ProjectBinding,
} from "../rbac/kinds.ts";
import {
  checkNotUserAndGroup,
  checkOneSubject,
  checkSubjectKept,
  GROUP,
  USER,
  type SubjectKinds,
} from "../rbac/subjects.ts";
import { checkContext, escalation, grantedRules, lockedTemplate } from "../rbac/template-bindings.ts";
import { management, rancherRule } from "../rules.ts";

const reads = { ...rbacReads, roleTemplates, clusterBindings, projectBindings, clusters, projects };
const SUBJECTS: SubjectKinds = [USER, GROUP, ["serviceAccount"]];

function parseProjectName(id: string) {
  const [clusterName, name, extra] = id.split(":", 3);
  return clusterName && name && extra === undefined ? { clusterName, name } : undefined;
}

async function checkProjectExists(cluster: Cluster<typeof reads>, id: string): Promise<void> {
  const field = "projectName";
  const parts = parseProjectName(id);
  if (!parts) throw invalid(field, "must have the form <cluster>:<project>");
  const { clusterName, name } = parts;
  await referenced(cluster.clusters, { field, noun: "cluster", name: clusterName });
  const project = await referenced(cluster.projects, { field, noun: "project", name, namespace: clusterName });
  if (project.spec?.clusterName !== clusterName)
    throw invalid(field, `the project ${name} is not one of ${clusterName}`);
}

async function checkNew(cluster: Cluster<typeof reads>, binding: ProjectBinding): Promise<void> {
  checkOneSubject(binding, SUBJECTS);
  const id = required("projectName", binding.projectName);
  const field = "roleTemplateName";
  const template = await referenced(cluster.roleTemplates, {
    field,
    noun: "role template",
    name: binding[field],
    code: 500,
  });
  if (template.locked) throw lockedTemplate(field, template.metadata.name);
  checkContext(field, template, "project");
  await checkProjectExists(cluster, id);
}

function checkUpdate(binding: ProjectBinding, old: ProjectBinding): void {
  for (const field of ["roleTemplateName", "projectName", "serviceAccount"] as const) {
    checkFixed(field, binding[field], old[field]);
  }
  checkSubjectKept(binding, old, SUBJECTS);
  checkNotUserAndGroup(binding);
}

/** Rights in the cluster or rights in the project must do on their own: the two do not add up. */
async function findLack(context: Context<typeof reads>, user: UserInfo, binding: ProjectBinding) {
  const rules = await grantedRules(context, binding.roleTemplateName);
  const id = binding.projectName ?? "";
  const parts = parseProjectName(id);
  if (!parts) return context.derive(heldThroughRbac, holderKey(user)).lack(rules);
  const { clusterName, name } = parts;
  if (!context.derive(heldInCluster, holderKey(user, clusterName, clusterName)).lack(rules)) return undefined;
  const project = await context.cluster.projects.getOrFetch(name, clusterName);
  // A project from before backing namespaces has the namespace of its own name. Its editor can fill in any other.
  const backing = project && (project.status?.backingNamespace || name);
  const namespace = backing === name || backing === backingNamespaceOf(clusterName, name) ? backing : undefined;
  return context.derive(heldInProject, holderKey(user, namespace, id)).lack(rules);
}

export default definePlugin({
  rules: [
    rancherRule(management("projectroletemplatebindings"), "validate", ["CREATE", "UPDATE"], { scope: "Namespaced" }),
  ],
  reads,
  async validate({ operation, object, oldObject, userInfo }, context) {
    const binding = decode(projectBindingShape, object);
    if (operation === "CREATE") await checkNew(context.cluster, binding);
    else checkUpdate(binding, decode(projectBindingShape, oldObject, "oldObject"));
    const lack = await findLack(context, userInfo, binding);
    if (lack) throw escalation(userInfo, lack);
  },
});
