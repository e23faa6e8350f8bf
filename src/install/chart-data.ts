// The chart cannot run plugins, so it reads what they declare from files that `npm run chart:sync` writes.
import type { BuiltIn } from "../sdk/decorator.ts";
import type { Plugin } from "../sdk/plugin.ts";
import { loadPlugins } from "../plan/load-plugins.ts";
import { namespaceLabels } from "../plan/needs.ts";
import type { PluginSpec } from "../plan/spec.ts";
import { PROFILES, STANDALONE } from "../plugins/catalogue.ts";
import { KUBERMATIC_PERMISSIONS } from "../registration/kubermatic.ts";
import { RELOADED_KEYS } from "./config-files.ts";
import { openshiftDefaults, SCC_PLUGIN } from "./openshift.ts";
import { ACCESS_REVIEW_PERMISSIONS, mergePermissions, pluginPermissions, readPermission } from "./permissions.ts";
import { GATEWAY_PERMISSIONS } from "./rbac.ts";
import { toYaml } from "./to-yaml.ts";

/** A built-in plugin as the chart knows it: with no config of its own. */
export async function unconfigured(name: string, source: PluginSpec["source"]): Promise<Plugin> {
  const spec: PluginSpec = {
    name,
    source,
    place: "the catalogue",
    config: undefined,
    mode: "enforce",
    exemptions: [],
    webhook: {},
  };
  const [loaded] = await loadPlugins({ plugins: [spec], authorization: "api-server" });
  return loaded!.plugin;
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
    authorizes: alone.authorizes,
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
      namespaceLabels: [readPermission(namespaceLabels)],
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
