// What cluster and project role template bindings share.
import { Refusal, type PolicyRule, type UserInfo } from "../../../sdk/index.ts";
import { invalid } from "./checks.ts";
import { flatten, type TemplateContext } from "./flatten.ts";
import { cannotGrant } from "./holdings.ts";
import type { RoleTemplate, Stored } from "./kinds.ts";

export const lockedTemplate = (field: string, name: string) => invalid(field, `the role template ${name} is locked`);

export function checkContext(field: string, template: Stored<RoleTemplate>, context: "cluster" | "project"): void {
  if (template.context === context) return;
  throw invalid(field, `the role template ${template.metadata.name} must have the context ${context}`);
}

/** A binding whose template is gone grants nothing, and must stay editable so that it can be removed. */
export async function grantedRules(
  context: TemplateContext,
  name: string | null | undefined,
): Promise<readonly PolicyRule[]> {
  return name && (await context.cluster.roleTemplates.getOrFetch(name))
    ? flatten(context, name, { field: "roleTemplateName" })
    : [];
}

export const escalation = (user: UserInfo, lack: string) =>
  new Refusal(`roleTemplateName: ${cannotGrant(user, lack)}`, 422);
