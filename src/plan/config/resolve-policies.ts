import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { STANDALONE } from "../../plugins/catalogue.ts";
import { familyOfName } from "../../policies/catalogue.ts";
import type { BuiltIn } from "../../sdk/decorator.ts";
import type { Site } from "../../sdk/plugin.ts";
import { policySpec } from "../code.ts";
import type { CelPolicies } from "../documents/gather.ts";
import type { PlanSpec, PolicySource, PolicySpec } from "../spec.ts";
import { compileModule, stopCompiler } from "./compile-module.ts";
import { isRepeat, listingsOf, type Listing } from "./listings.ts";
import type { Config, PluginEntry } from "./schema.ts";
import { PROFILES } from "../profiles.ts";
import { OBJECT_GROUP } from "../objects/kinds.ts";
import { GUARD, listingFor, namesPolicy, type ObjectSettings } from "../objects/settings.ts";

export interface ConfigOrigin {
  /** Modules are relative to it. */
  readonly folder: string;
  /** The file and line of a key. */
  placeOf(path: readonly PropertyKey[]): string;
  readonly site?: Site;
}

interface Catalogued extends BuiltIn {
  readonly profile: string | undefined;
}

const CATALOGUE: readonly Catalogued[] = [
  ...Object.entries(PROFILES).flatMap(([profile, { plugins }]) => plugins.map((builtIn) => ({ ...builtIn, profile }))),
  ...STANDALONE.map((builtIn) => ({ ...builtIn, profile: undefined })),
];

const mayNameObjects = (name: string) => familyOfName(name)?.group === OBJECT_GROUP;

function objectSettingsOf({ profiles, plugins, exemptions, kyverno }: Config): ObjectSettings | undefined {
  const { mode, ...trust } = kyverno;
  if (!profiles.includes("kyverno")) return undefined;
  return {
    trust,
    mode,
    listings: plugins.filter(({ name }) => mayNameObjects(name)),
    exemptions: exemptions.filter((it) => it.plugins?.some(mayNameObjects) ?? true),
  };
}

function checkNames({ profiles, plugins, exemptions }: Config, origin: ConfigOrigin, files: ReadonlySet<string>): void {
  const followsObjects = profiles.includes("kyverno");
  const isCel = (name: string) =>
    files.has(name) ||
    (followsObjects && mayNameObjects(name)) ||
    (familyOfName(name) !== undefined && [...files].some((it) => namesPolicy(name, it)));
  const listings = listingsOf(plugins);
  exemptions.forEach(({ plugins: named }, at) => {
    const unknown = named?.find(
      (name) => !isCel(name) && ![...CATALOGUE, ...plugins, ...listings].some((plugin) => plugin.name === name),
    );
    if (!unknown) return;
    throw new InputError(
      `${origin.placeOf(["exemptions", at, "plugins"])}: exemptions[${at}].plugins: there is no plugin ${unknown}`,
    );
  });
  listings.forEach((listing, at) => {
    const { name, module, as } = listing.entry;
    const fail = (fault: string) => {
      throw new InputError(`${origin.placeOf(["plugins", at, "name"])}: plugins[${at}].name: ${name} ${fault}`);
    };
    const isBuiltIn = CATALOGUE.some((builtIn) => builtIn.name === name);
    if (isRepeat(listing, listings)) fail("is listed twice: give the second another config, or a name with `as`");
    if (as !== name && CATALOGUE.some((builtIn) => builtIn.name === as)) fail(`cannot take the built-in name ${as}`);
    if (as !== undefined && isCel(as)) fail(`cannot take the name of the CEL policy ${as}`);
    if (name === GUARD && followsObjects && (as || listing.entry.config != null || !listing.entry.enabled))
      fail("is part of the profile kyverno: only its mode and webhook can be set");
    if (isCel(name)) {
      if (module || as || listing.entry.config != null) fail("is a CEL policy, which takes no module, config or `as`");
      return;
    }
    if (!module && familyOfName(name)) fail("is not among the policies that `policies` holds and binds");
    if (name.endsWith("*")) fail("has a *, which only stands for CEL policies");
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
    const entries = plugins.filter(({ name }) => name === builtIn.name);
    const enabled = entries.length > 0 ? entries.some((it) => it.enabled) : inProfile(builtIn) && !builtIn.offByDefault;
    return enabled && builtIn === (first ?? namesakes[0]);
  });
}

/** Puts the enabled plugins in their order, and compiles users' modules. */
export async function resolvePolicies(config: Config, origin: ConfigOrigin, cel: CelPolicies): Promise<PlanSpec> {
  checkNames(config, origin, new Set(cel.policies.map(({ name }) => name)));
  const listings = listingsOf(config.plugins);
  const objects = objectSettingsOf(config);
  const specOf = ({ name, at, entry }: Pick<Listing, "name"> & Partial<Listing>, source: PolicySource): PolicySpec => {
    const unlisted = name === GUARD ? config.kyverno.mode : "enforce";
    const { config: own, mode = unlisted, modes, workloads, webhook = {} }: Partial<PluginEntry> = entry ?? {};
    const place = origin.placeOf(at === undefined ? ["profiles"] : ["plugins", at]);
    const exemptions = config.exemptions.filter(
      ({ plugins }) => plugins?.some((it) => namesPolicy(it, name) || it === entry?.name) ?? true,
    );
    const { site } = origin;
    const spec = { name, place, source, config: own ?? undefined, site, mode, modes, workloads, exemptions, webhook };
    // Exceptions are kept in Sluice's own namespace.
    return policySpec(name === GUARD ? { ...spec, config: objects?.trust, seesOwnNamespace: true } : spec);
  };

  const policies = chooseBuiltIns(config, origin).flatMap(({ name, profile }) => {
    const listed = listings.filter(({ entry }) => entry.name === name && entry.enabled);
    const source = { builtIn: name, profile, decorated: profile !== undefined && config.profiles.includes(profile) };
    return (listed.length > 0 ? listed : [{ name }]).map((listing) => specOf(listing, source));
  });
  try {
    for (const listing of listings) {
      const {
        at,
        entry: { module, enabled },
      } = listing;
      if (!module || !enabled) continue;
      const file = resolve(origin.folder, module);
      if (!existsSync(file)) {
        throw new InputError(
          `${origin.placeOf(["plugins", at, "module"])}: plugins[${at}].module: ${file} does not exist`,
        );
      }
      policies.push(specOf(listing, { bundle: await compileModule(file) }));
    }
  } finally {
    if (config.plugins.some(({ module }) => module)) await stopCompiler();
  }
  for (const { name, place, source } of cel.policies) {
    const listing = listingFor(listings, name);
    if (listing?.entry.enabled === false) continue;
    // A policy names the workloads that it judges, and runs as it would in the API server.
    policies.push({ ...specOf({ ...listing, name }, source), place, workloads: listing?.entry.workloads ?? "off" });
  }
  return { policies, objects, authorization: config.authorization, notices: cel.notices };
}
