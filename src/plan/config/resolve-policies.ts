import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { PROFILES, STANDALONE } from "../../plugins/catalogue.ts";
import type { BuiltIn } from "../../sdk/decorator.ts";
import { policySpec } from "../code.ts";
import type { PlanSpec, PolicySource, PolicySpec } from "../spec.ts";
import { compileModule, stopCompiler } from "./compile-module.ts";
import type { Config, PluginEntry } from "./schema.ts";

export interface ConfigOrigin {
  /** Modules are relative to it. */
  readonly folder: string;
  /** The file and line of a key. */
  placeOf(path: readonly PropertyKey[]): string;
}

interface Catalogued extends BuiltIn {
  readonly profile: string | undefined;
}

const CATALOGUE: readonly Catalogued[] = [
  ...Object.entries(PROFILES).flatMap(([profile, { plugins }]) => plugins.map((builtIn) => ({ ...builtIn, profile }))),
  ...STANDALONE.map((builtIn) => ({ ...builtIn, profile: undefined })),
];

function checkNames({ plugins, exemptions }: Config, origin: ConfigOrigin): void {
  exemptions.forEach(({ plugins: named }, at) => {
    const unknown = named?.find((name) => ![...CATALOGUE, ...plugins].some((plugin) => plugin.name === name));
    if (!unknown) return;
    throw new InputError(
      `${origin.placeOf(["exemptions", at, "plugins"])}: exemptions[${at}].plugins: there is no plugin ${unknown}`,
    );
  });
  plugins.forEach(({ name, module }, at) => {
    const fail = (fault: string) => {
      throw new InputError(`${origin.placeOf(["plugins", at, "name"])}: plugins[${at}].name: ${name} ${fault}`);
    };
    const isBuiltIn = CATALOGUE.some((builtIn) => builtIn.name === name);
    if (plugins.findIndex((other) => other.name === name) !== at) fail("is listed twice");
    if (module && isBuiltIn) fail("is a built-in plugin: give your module another name");
    if (module || isBuiltIn) return;
    const lastPart = (text: string) => text.slice(text.lastIndexOf("/") + 1).toLowerCase();
    const similar = CATALOGUE.find((builtIn) => lastPart(builtIn.name).startsWith(lastPart(name).replace(/s$/, "")));
    fail(`is no built-in plugin, and has no module${similar ? ` (did you mean ${similar.name}?)` : ""}`);
  });
}

/** Two profiles can each hold a plugin of one name; the one that the config names wins, or else the first. */
function chooseBuiltIns({ profiles, plugins }: Config, origin: ConfigOrigin): Catalogued[] {
  const inProfile = ({ profile }: Catalogued) => profile !== undefined && profiles.includes(profile);
  return CATALOGUE.filter((builtIn) => {
    const namesakes = CATALOGUE.filter(({ name }) => name === builtIn.name);
    const [first, second] = namesakes.filter(inProfile);
    if (first && second) {
      throw new InputError(
        `${origin.placeOf(["profiles"])}: profiles: choose one of ${first.profile} and ${second.profile}`,
      );
    }
    const entry = plugins.find(({ name }) => name === builtIn.name);
    const enabled = entry ? entry.enabled : inProfile(builtIn) && !builtIn.offByDefault;
    return enabled && builtIn === (first ?? namesakes[0]);
  });
}

/** Puts the enabled plugins in their order, and compiles users' modules. */
export async function resolvePolicies(config: Config, origin: ConfigOrigin): Promise<PlanSpec> {
  checkNames(config, origin);
  const specOf = (name: string, source: PolicySource): PolicySpec => {
    const at = config.plugins.findIndex((entry) => entry.name === name);
    const { config: own, mode = "enforce", webhook = {} }: Partial<PluginEntry> = config.plugins[at] ?? {};
    const place = origin.placeOf(at === -1 ? ["profiles"] : ["plugins", at]);
    const exemptions = config.exemptions.filter(({ plugins }) => plugins?.includes(name) ?? true);
    return policySpec({ name, place, source, config: own ?? undefined, mode, exemptions, webhook });
  };

  const policies = chooseBuiltIns(config, origin).map(({ name, profile }) =>
    specOf(name, { profile, decorated: profile !== undefined && config.profiles.includes(profile) }),
  );
  try {
    for (const [at, { name, module, enabled }] of config.plugins.entries()) {
      if (!module || !enabled) continue;
      const file = resolve(origin.folder, module);
      if (!existsSync(file)) {
        throw new InputError(
          `${origin.placeOf(["plugins", at, "module"])}: plugins[${at}].module: ${file} does not exist`,
        );
      }
      policies.push(specOf(name, { bundle: await compileModule(file) }));
    }
  } finally {
    if (config.plugins.some(({ module }) => module)) await stopCompiler();
  }
  return { policies, authorization: config.authorization };
}
