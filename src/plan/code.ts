// From a policy's source and config to its plugin.
import { createHash } from "node:crypto";
import { InputError, messageOf } from "../base/errors.ts";
import { stringifyJson } from "../kube/json.ts";
import { STANDALONE } from "../plugins/catalogue.ts";
import { wrapHooks } from "../sdk/decorator.ts";
import type { Plugin, PluginFactory } from "../sdk/plugin.ts";
import { importBundle, placeInBundle } from "./bundle.ts";
import { compilePolicy } from "./documents/compile.ts";
import type { PolicyCode, PolicySource, PolicySpec } from "./spec.ts";
import { PROFILES } from "./profiles.ts";

/** Throws if what a module gave is no plugin. Only the first thread to load a module needs one. */
export type PluginCheck = (candidate: unknown) => void;

const digest = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 20);

/** Changes with the code alone, whatever the config. */
export function sourceKey(source: PolicySource): string {
  if ("family" in source) return source.digest;
  if ("bundle" in source) return digest(source.bundle.code + source.bundle.packageTimes.join());
  return "profile" in source ? `${source.profile}:${source.builtIn}:${source.decorated}` : "value";
}

/** By default it is enforced, as its plugin declares it and with no exemption. */
export function policySpec(given: Omit<PolicyCode, "key"> & Partial<Omit<PolicySpec, "key">>): PolicySpec {
  const key = digest(stringifyJson([given.name, sourceKey(given.source), given.config]));
  return { mode: "enforce", exemptions: [], webhook: {}, ...given, key };
}

export const isCel = ({ source }: PolicyCode) => "family" in source;

export const isModule = ({ source }: PolicyCode) => "bundle" in source;

export const isBuiltIn = ({ source }: PolicyCode) => "profile" in source;

async function importDefault({ source }: PolicyCode): Promise<unknown> {
  if ("bundle" in source) return (await importBundle(source.bundle)).default;
  if (!("profile" in source)) return "value" in source && source.value;
  const builtIns = source.profile === undefined ? STANDALONE : PROFILES[source.profile]?.plugins;
  return (await builtIns?.find((builtIn) => builtIn.name === source.builtIn)?.load())?.default;
}

async function make(code: PolicyCode, check?: PluginCheck): Promise<Plugin> {
  const { source, config, site = {} } = code;
  const exported = await importDefault(code);
  const isFactory = typeof exported === "function";
  if (!isFactory && config !== undefined && isBuiltIn(code)) throw new Error("it takes no config");
  const made = isFactory ? await (exported as PluginFactory)(config, site) : (exported as Plugin);
  check?.(made);
  // Binding its hooks lets a plugin be an instance of a class.
  const plugin = wrapHooks(made, (hook) => hook);
  const decorate = "profile" in source && source.decorated ? PROFILES[source.profile ?? ""]?.decorate : undefined;
  return ("builtIn" in source && decorate?.(plugin, source.builtIn)) || plugin;
}

/** A failure is an `InputError` that names the policy and the place. */
export function instantiate(code: PolicyCode, check?: PluginCheck): Promise<Plugin> {
  if ("family" in code.source) return compilePolicy(code.source);
  return make(code, check).catch((error: unknown) => {
    const where = "bundle" in code.source ? ` (${placeInBundle(code.source.bundle, error)})` : "";
    throw new InputError(`${code.place}: plugin ${code.name}${where}: ${messageOf(error)}`, { cause: error });
  });
}
