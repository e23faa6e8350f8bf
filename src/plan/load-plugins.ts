import { wrapHooks, type Decorator } from "../sdk/decorator.ts";
import { exempting } from "../admission/exemptions.ts";
import { inMode } from "../admission/mode.ts";
import type { Plugin, PluginFactory, Rule } from "../sdk/plugin.ts";
import type { NamedPlugin } from "../admission/rules.ts";
import { InputError, messageOf } from "../base/errors.ts";
import { PROFILES, STANDALONE } from "../plugins/catalogue.ts";
import { importBundle, placeInBundle } from "./bundle.ts";
import type { ChainSpec, PluginSpec } from "./spec.ts";

/** Throws if what a module gave is no plugin. Only the first thread to load a module needs one. */
export type PluginCheck = (candidate: unknown) => void;

async function importDefault({ name, source }: PluginSpec): Promise<unknown> {
  if ("bundle" in source) return (await importBundle(source.bundle)).default;
  if ("value" in source) return source.value;
  const builtIns = source.profile === undefined ? STANDALONE : PROFILES[source.profile]?.plugins;
  return (await builtIns?.find((builtIn) => builtIn.name === name)?.load())?.default;
}

function withSettings(plugin: Plugin, { webhook }: PluginSpec): Plugin {
  const set = (rules: readonly Rule[]) => rules.map((rule) => ({ ...rule, ...webhook }));
  const narrowRules = plugin.narrowRules?.bind(plugin);
  return {
    // Binding here lets a plugin be an instance of a class.
    ...wrapHooks(plugin, (hook) => hook),
    rules: set(plugin.rules),
    narrowRules: narrowRules && ((cluster) => set(narrowRules(cluster))),
  };
}

async function loadPlugin(spec: PluginSpec, check?: PluginCheck, innermost?: Decorator): Promise<Plugin> {
  const { name, source, config } = spec;
  const exported = await importDefault(spec);
  const isFactory = typeof exported === "function";
  if (!isFactory && config !== undefined && "profile" in source) throw new Error("it takes no config");
  const made = isFactory ? await (exported as PluginFactory)(config) : (exported as Plugin);
  check?.(made);
  const plugin = withSettings(made, spec);
  const decorate = "profile" in source && source.decorated ? PROFILES[source.profile ?? ""]?.decorate : undefined;
  return [innermost, decorate, inMode(spec.mode), exempting(spec.exemptions)].reduce(
    (inner, wrap) => wrap?.(inner, name) ?? inner,
    plugin,
  );
}

export async function loadPlugins(
  { plugins }: ChainSpec,
  check?: PluginCheck,
  innermost?: Decorator,
): Promise<NamedPlugin[]> {
  const loaded: NamedPlugin[] = [];
  for (const spec of plugins) {
    try {
      const plugin = await loadPlugin(spec, check, innermost);
      loaded.push({ name: spec.name, plugin, isBuiltIn: "profile" in spec.source });
    } catch (error) {
      const where = "bundle" in spec.source ? ` (${placeInBundle(spec.source.bundle, error)})` : "";
      throw new InputError(`${spec.place}: plugin ${spec.name}${where}: ${messageOf(error)}`, { cause: error });
    }
  }
  return loaded;
}
