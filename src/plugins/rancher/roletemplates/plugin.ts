import { definePlugin, rbacReads, Refusal, type Cluster } from "../../../sdk/index.ts";
import { managementAction } from "../rbac/access.ts";
import { checkBuiltIn, isFinalizing } from "../rbac/changes.ts";
import { decode, invalid, refuseAll, ruleFaults } from "../rbac/checks.ts";
import { flatten } from "../rbac/flatten.ts";
import { cannotGrant, heldThroughRbac, holderKey } from "../rbac/holdings.ts";
import { globalRoles, roleTemplates, roleTemplateShape, type RoleTemplate } from "../rbac/kinds.ts";
import { management, rancherRule } from "../rules.ts";

const reads = { ...rbacReads, roleTemplates, globalRoles };
const ESCALATE = Object.freeze(managementAction("escalate", "roletemplates"));

function checkNotInherited(cluster: Cluster<typeof reads>, name: string): void {
  const heirs = {
    "role templates": cluster.roleTemplates.byIndex("parent", name),
    "global roles": cluster.globalRoles.byIndex("template", name),
  };
  for (const [kind, found] of Object.entries(heirs)) {
    const names = found.map(({ metadata }) => metadata.name).join(", ");
    if (names)
      throw new Refusal(`the role template ${name} may not be deleted while these ${kind} inherit it: ${names}`, 400);
  }
}

function checkContextFits({ context, projectCreatorDefault, administrative }: RoleTemplate): void {
  if (projectCreatorDefault && context !== "project")
    throw invalid("context", "must be project for projectCreatorDefault");
  if (administrative && context !== "cluster") throw invalid("administrative", "needs the context cluster");
  if (context && context !== "cluster" && context !== "project")
    throw invalid("context", "must be cluster, project or empty");
}

/** A cycle among the ancestors that leaves this template out is not its fault. */
async function checkNotOwnAncestor(
  cluster: Cluster<typeof reads>,
  name: string,
  template: RoleTemplate,
): Promise<void> {
  // A Map's iterator reaches the entries that are added on the way.
  const family = new Map([[name, template.roleTemplateNames]]);
  for (const [heir, parents] of family) {
    for (const parent of parents ?? []) {
      if (parent === name) throw invalid("roleTemplateNames", `would close a cycle, as ${heir} inherits ${name}`);
      if (family.has(parent)) continue;
      const found = parent && (await cluster.roleTemplates.getOrFetch(parent));
      if (!found) throw invalid("roleTemplateNames", `${heir} inherits ${parent}, which does not exist`, 500);
      family.set(parent, found.roleTemplateNames);
    }
  }
}

export default definePlugin({
  rules: [rancherRule(management("roletemplates"), "validate", ["CREATE", "UPDATE", "DELETE"], { scope: "Cluster" })],
  reads,
  authorizes: true,
  async validate(request, context) {
    const { operation, userInfo } = request;
    const template = decode(roleTemplateShape, operation === "DELETE" ? request.oldObject : request.object);
    const name = template.metadata?.name ?? "";
    if (operation === "DELETE") return checkNotInherited(context.cluster, name);
    if (isFinalizing(request)) return;

    checkContextFits(template);
    checkBuiltIn(request, ["locked", "clusterCreatorDefault", "projectCreatorDefault"], () => false);
    await checkNotOwnAncestor(context.cluster, name, template);
    if (template.externalRules && !template.external) throw invalid("externalRules", "need external: true");
    refuseAll(ruleFaults("externalRules", template.externalRules));
    const rules = await flatten(context, name, { field: "roleTemplateNames", unsaved: template });
    refuseAll(ruleFaults("rules", rules));

    const lack = template.externalRules
      ? "externalRules without the verb escalate on roletemplates"
      : context.derive(heldThroughRbac, holderKey(userInfo)).lack(rules);
    if (lack && !(await context.can(ESCALATE))) throw new Refusal(cannotGrant(userInfo, lack));
  },
});
