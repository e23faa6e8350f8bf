import { definePlugin, Refusal } from "../../../sdk/index.ts";
import { checkBuiltIn, isFinalizing } from "../rbac/changes.ts";
import { decode, referenced, refuseAll, ruleFaults } from "../rbac/checks.ts";
import { checkGlobalGrant, FLEET_FIELD, globalReads, type GlobalContext } from "../rbac/global-grants.ts";
import { globalRoleShape, type GlobalRole } from "../rbac/kinds.ts";
import { checkContext, lockedTemplate } from "../rbac/template-bindings.ts";
import { management, rancherRule } from "../rules.ts";

/** A template that the role already had may have been locked since, and may stay. */
async function checkInherited({ cluster }: GlobalContext, role: GlobalRole, old: GlobalRole): Promise<void> {
  const field = "inheritedClusterRoles";
  const kept = new Set(old[field]);
  const added = [];
  for (const name of new Set(role[field])) {
    const template = await referenced(cluster.roleTemplates, { field, noun: "role template", name });
    if (!kept.has(name)) added.push(template);
  }
  for (const template of added) {
    checkContext(field, template, "cluster");
    if (template.locked) throw lockedTemplate(field, template.metadata.name);
  }
}

function faultsOfRules({ rules, namespacedRules, [FLEET_FIELD]: fleet }: GlobalRole): string[] {
  return [
    ...ruleFaults("rules", rules),
    ...Object.entries(namespacedRules ?? {}).flatMap(([name, inside]) =>
      ruleFaults(`namespacedRules.${name}`, inside, true),
    ),
    ...ruleFaults(`${FLEET_FIELD}.resourceRules`, fleet?.resourceRules, true),
    ...(fleet?.workspaceVerbs?.length === 0 ? [`${FLEET_FIELD}.workspaceVerbs: needs at least one value`] : []),
  ];
}

export default definePlugin({
  rules: [rancherRule(management("globalroles"), "validate", ["CREATE", "UPDATE", "DELETE"], { scope: "Cluster" })],
  reads: globalReads,
  authorizes: true,
  async validate(request, context) {
    const old = decode(globalRoleShape, request.oldObject ?? {}, "oldObject");
    if (request.operation === "DELETE") {
      if (old.builtin)
        throw new Refusal(`the global role ${old.metadata?.name} is built in, and may not be deleted`, 400);
      return;
    }
    const role = decode(globalRoleShape, request.object);
    if (isFinalizing(request)) return;
    checkBuiltIn(request, ["newUserDefault"], (key) => key !== "status");
    await checkInherited(context, role, old);
    refuseAll(faultsOfRules(role));
    await checkGlobalGrant(context, {
      user: request.userInfo,
      role,
      excuse: "escalate",
      broken: { field: "inheritedClusterRoles", code: 500 },
    });
  },
});
