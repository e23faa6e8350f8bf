// The chart cannot run plugins, so it reads what they declare from files that `npm run chart:sync` writes.
import { policySpec } from "../plan/code.ts";
import { declaredRead } from "../plan/declaration.ts";
import { planLocally } from "../plan/local.ts";
import { namespaceLabels, type PlannedPolicy } from "../plan/plan.ts";
import type { PolicySource } from "../plan/spec.ts";
import { PROFILES, STANDALONE } from "../plugins/catalogue.ts";
import { KUBERMATIC_PERMISSIONS } from "../registration/kubermatic.ts";
import type { BuiltIn } from "../sdk/decorator.ts";
import { RELOADED_KEYS } from "./config-files.ts";
import { openshiftDefaults, SCC_PLUGIN } from "./openshift.ts";
import { ACCESS_REVIEW_PERMISSIONS, mergePermissions, pluginPermissions, readPermission } from "./permissions.ts";
import { GATEWAY_PERMISSIONS } from "./rbac.ts";
import { toYaml } from "./to-yaml.ts";

/** A built-in plugin as the chart knows it: with no config of its own. */
export async function unconfigured(name: string, source: PolicySource): Promise<PlannedPolicy> {
  const policies = [policySpec({ name, source, place: "the catalogue", config: undefined })];
  return (await planLocally({ policies, authorization: "api-server" })).plan.policies[0]!;
}

async function describe({ name, offByDefault }: BuiltIn, profile?: string) {
  const alone = await unconfigured(name, { profile, decorated: false });
  const rules = pluginPermissions(alone);
  const decorated = await unconfigured(name, { profile, decorated: profile !== undefined });
  const profileRules = mergePermissions(pluginPermissions(decorated), rules);
  return {
    name,
    profile,
    offByDefault,
    authorizes: alone.authorizes || undefined,
    rules: rules.length > 0 ? rules : undefined,
    profileRules: profileRules.length > 0 ? profileRules : undefined,
  };
}

async function catalogue() {
  const plugins = await Promise.all([
    ...Object.entries(PROFILES).flatMap(([profile, it]) => it.plugins.map((builtIn) => describe(builtIn, profile))),
    ...STANDALONE.map((builtIn) => describe(builtIn)),
  ]);
  return {
    reloadedKeys: RELOADED_KEYS,
    sccPlugin: SCC_PLUGIN,
    rules: {
      gateway: GATEWAY_PERMISSIONS,
      accessReviews: ACCESS_REVIEW_PERMISSIONS,
      kubermatic: KUBERMATIC_PERMISSIONS,
      namespaceLabels: [readPermission(declaredRead(namespaceLabels))],
    },
    profiles: Object.keys(PROFILES),
    plugins,
  };
}

/** The text of each generated file, by its path in the package. */
export async function chartData(): Promise<Record<string, string>> {
  const file = (value: object) =>
    `# Written by \`npm run chart:sync\`. Do not edit.\n${toYaml(value, { compact: true })}`;
  return {
    "deploy/chart/generated/catalogue.yaml": file(await catalogue()),
    "deploy/chart/generated/openshift.yaml": file({ objects: await openshiftDefaults() }),
  };
}
