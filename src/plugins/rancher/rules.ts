import type { HookSettings, Operation, Phase, Rule } from "../../sdk/index.ts";

export const MANAGEMENT_GROUP = "management.cattle.io";
export const MANAGEMENT_API_VERSION = `${MANAGEMENT_GROUP}/v3`;
export const PASSWORDS_NAMESPACE = "cattle-local-user-passwords";

const BASE_PATHS: Record<Phase, string> = { mutate: "/v1/webhook/mutation", validate: "/v1/webhook/validation" };

/** What a handler is called for. `resource` is `*` for a whole group. */
export interface Target {
  readonly group: string;
  readonly version: string;
  readonly resource: string;
}

export type RuleSettings = HookSettings & Pick<Rule, "scope">;

export const management = (resource: string): Target => ({ group: MANAGEMENT_GROUP, version: "v3", resource });

function handlerName({ group, resource }: Target): string {
  if (resource === "*") return group;
  return group ? `${resource}.${group}` : resource;
}

/** A rule that also answers on rancher-webhook's path, so that its webhook configurations can point at Sluice. */
export function rancherRule(
  target: Target,
  phase: Phase,
  operations: readonly Operation[],
  settings: RuleSettings = {},
): Rule {
  return {
    apiGroups: [target.group],
    apiVersions: [target.version],
    resources: [target.resource],
    operations,
    phase,
    path: `${BASE_PATHS[phase]}/${handlerName(target)}`,
    ...settings,
  };
}
