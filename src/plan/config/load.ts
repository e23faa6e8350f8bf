import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { readDocuments } from "../../documents/read.ts";
import { firstIssue } from "../../sdk/issues.ts";
import type { Site } from "../../sdk/plugin.ts";
import { readerFor, type PolicyReader } from "../documents/read.ts";
import type { PlanSpec } from "../spec.ts";
import { resolvePolicies, type ConfigOrigin } from "./resolve-policies.ts";
import { configSchema, type Config } from "./schema.ts";

export interface LoadedConfig {
  readonly config: Config;
  readonly spec: PlanSpec;
  /** The files and folders in `policies`. */
  readonly policyPaths: readonly string[];
}

/** For a config that is already a value. */
export async function resolveConfig(
  value: unknown,
  origin: ConfigOrigin,
  read: PolicyReader = readerFor(),
): Promise<LoadedConfig> {
  const { data: config, error } = configSchema.safeParse(value);
  if (error) {
    const { path, text } = firstIssue(error);
    throw new InputError(`${origin.placeOf(path)}: ${text}`);
  }
  const policyPaths = config.policies.map((path) => resolve(origin.folder, path));
  const missing = policyPaths.findIndex((path) => !existsSync(path));
  if (missing !== -1)
    throw new InputError(
      `${origin.placeOf(["policies", missing])}: policies[${missing}]: ${policyPaths[missing]} does not exist`,
    );
  return { config, policyPaths, spec: await resolvePolicies(config, origin, await read(policyPaths, config.kyverno)) };
}

export async function loadConfig(file: string, read?: PolicyReader, site?: Site): Promise<LoadedConfig> {
  const [document, extra] = await readDocuments(file, { strict: true });
  if (!document) throw new InputError(`${file}: the config is empty; it needs at least "version: 1"`);
  if (extra) throw new InputError(`${file}:${extra.lineOf()}: a config is one document, and a second starts here`);
  return resolveConfig(
    document.value,
    {
      folder: dirname(resolve(file)),
      placeOf: (path) => `${file}:${document.lineOf(path)}`,
      site,
    },
    read,
  );
}
