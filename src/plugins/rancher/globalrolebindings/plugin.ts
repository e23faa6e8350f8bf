import { definePlugin } from "../../../sdk/index.ts";
import { isFinalizing } from "../rbac/changes.ts";
import { checkFixed, decode, invalid, referenced } from "../rbac/checks.ts";
import { checkGlobalGrant, globalReads, type GlobalContext } from "../rbac/global-grants.ts";
import { globalBindingShape, globalRoles, type GlobalBinding, type GlobalRole } from "../rbac/kinds.ts";
import { checkOneSubject, checkSubjectKept, USER, type SubjectKinds } from "../rbac/subjects.ts";
import { management, rancherRule } from "../rules.ts";

const TARGET = management("globalrolebindings");
const SUBJECTS: SubjectKinds = [USER, ["groupPrincipalName"]];
const field = "globalRoleName";

const roleOf = ({ cluster }: GlobalContext, binding: GlobalBinding) =>
  referenced(cluster.globalRoles, { field, noun: "global role", name: binding.globalRoleName });

async function checkTemplatesUsable({ cluster }: GlobalContext, role: GlobalRole): Promise<void> {
  const locked: string[] = [];
  for (const name of new Set(role.inheritedClusterRoles)) {
    const template = await referenced(cluster.roleTemplates, { field, noun: "inherited role template", name });
    if (template.locked) locked.push(name);
  }
  if (locked.length > 0)
    throw invalid(field, `${role.metadata?.name} inherits locked role templates: ${locked.join(", ")}`);
}

export default definePlugin({
  rules: [
    rancherRule(TARGET, "mutate", ["CREATE"], { scope: "Cluster" }),
    rancherRule(TARGET, "validate", ["CREATE", "UPDATE"], { scope: "Cluster" }),
  ],
  reads: globalReads,
  authorizes: true,

  /** The role owns its bindings, so that they go with it. */
  async mutate(request, context) {
    const binding = decode(globalBindingShape, request.object);
    const { name, uid } = (await roleOf(context, binding)).metadata;
    const { apiVersion, kind } = globalRoles;
    const owners = ((binding.metadata ??= {}).ownerReferences ??= []);
    const isOwned = owners.some(
      (it) => it.apiVersion === apiVersion && it.kind === kind && it.name === name && it.uid === uid,
    );
    if (!isOwned) owners.push({ apiVersion, kind, name, uid });
  },

  async validate(request, context) {
    const binding = decode(globalBindingShape, request.object);
    if (isFinalizing(request)) return;
    const role = await roleOf(context, binding);
    if (request.operation === "UPDATE") {
      const old = decode(globalBindingShape, request.oldObject, "oldObject");
      for (const fixed of ["userName", "groupPrincipalName", field] as const)
        checkFixed(fixed, binding[fixed], old[fixed]);
      checkSubjectKept(binding, old, SUBJECTS);
    } else {
      checkOneSubject(binding, SUBJECTS);
      await checkTemplatesUsable(context, role);
    }
    await checkGlobalGrant(context, { user: request.userInfo, role, excuse: "bind", broken: { field, code: 400 } });
  },
});
