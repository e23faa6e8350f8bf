import { definePlugin, rbacReads, type Cluster } from "../../../sdk/index.ts";
import { GLOBAL_BINDING_OWNER } from "../owner-labels/labels.ts";
import { checkFixed, checkHomeCluster, decode, invalid, referenced } from "../rbac/checks.ts";
import { heldInCluster, holderKey } from "../rbac/holdings.ts";
import {
  clusterBindings,
  clusterBindingShape,
  clusters,
  globalBindings,
  globalRoles,
  roleTemplates,
  type ClusterBinding,
} from "../rbac/kinds.ts";
import { checkNotUserAndGroup, checkOneSubject, checkSubjectKept, GROUP, holderKeys, USER } from "../rbac/subjects.ts";
import { checkContext, escalation, grantedRules, lockedTemplate } from "../rbac/template-bindings.ts";
import { management, rancherRule } from "../rules.ts";

const reads = { ...rbacReads, roleTemplates, clusterBindings, clusters, globalBindings, globalRoles };
const SUBJECTS = [USER, GROUP];
const OWNER_FIELD = `metadata.labels[${GLOBAL_BINDING_OWNER}]`;

const ownerOf = ({ metadata }: ClusterBinding) => metadata?.labels?.[GLOBAL_BINDING_OWNER];

/** A global role binding made before the lock still gives its subject the template in each new cluster. */
async function checkLockLifted(
  cluster: Cluster<typeof reads>,
  binding: ClusterBinding,
  template: string,
): Promise<void> {
  const name = ownerOf(binding);
  if (!name) throw lockedTemplate("roleTemplateName", template);
  const owner = await referenced(cluster.globalBindings, { field: OWNER_FIELD, noun: "global role binding", name });
  const refusal = (why: string) => invalid(OWNER_FIELD, `the role template ${template} is locked, and ${name} ${why}`);
  if (owner.metadata.deletionTimestamp) throw refusal("is being deleted");
  const role = owner.globalRoleName ? await cluster.globalRoles.getOrFetch(owner.globalRoleName) : undefined;
  if (!role?.inheritedClusterRoles?.includes(template)) throw refusal("does not grant it");
  const [holder] = holderKeys(owner, "");
  if (!holder || holder !== holderKeys(binding, "")[0]) throw refusal("grants it to someone else");
}

async function checkNew(cluster: Cluster<typeof reads>, binding: ClusterBinding): Promise<void> {
  checkOneSubject(binding, SUBJECTS);
  await checkHomeCluster(cluster.clusters, "clusterName", binding.clusterName, binding.metadata?.namespace);
  const field = "roleTemplateName";
  const template = await referenced(cluster.roleTemplates, { field, noun: "role template", name: binding[field] });
  if (template.locked) await checkLockLifted(cluster, binding, template.metadata.name);
  checkContext(field, template, "cluster");
}

function checkUpdate(binding: ClusterBinding, old: ClusterBinding): void {
  for (const field of ["roleTemplateName", "clusterName"] as const) checkFixed(field, binding[field], old[field]);
  checkSubjectKept(binding, old, SUBJECTS);
  checkNotUserAndGroup(binding);
  checkFixed(OWNER_FIELD, ownerOf(binding), ownerOf(old));
}

export default definePlugin({
  rules: [
    rancherRule(management("clusterroletemplatebindings"), "validate", ["CREATE", "UPDATE"], { scope: "Namespaced" }),
  ],
  reads,
  async validate({ operation, object, oldObject, userInfo }, context) {
    const binding = decode(clusterBindingShape, object);
    if (operation === "CREATE") await checkNew(context.cluster, binding);
    else checkUpdate(binding, decode(clusterBindingShape, oldObject, "oldObject"));

    const rules = await grantedRules(context, binding.roleTemplateName);
    const clusterName = binding.clusterName ?? "";
    const lack = context.derive(heldInCluster, holderKey(userInfo, clusterName, clusterName)).lack(rules);
    if (lack) throw escalation(userInfo, lack);
  },
});
