import { dirname, resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { readDocuments } from "../../documents/read.ts";
import { firstIssue } from "../../sdk/schemas.ts";
import type { PlanSpec } from "../spec.ts";
import { resolvePolicies, type ConfigOrigin } from "./resolve-policies.ts";
import { configSchema, type Config } from "./schema.ts";

export interface LoadedConfig {
  readonly config: Config;
  readonly spec: PlanSpec;
}

/** For a config that is already a value. */
export async function resolveConfig(value: unknown, origin: ConfigOrigin): Promise<LoadedConfig> {
  const { data: config, error } = configSchema.safeParse(value);
  if (error) {
    const { path, text } = firstIssue(error);
    throw new InputError(`${origin.placeOf(path)}: ${text}`);
  }
  return { config, spec: await resolvePolicies(config, origin) };
}

export async function loadConfig(file: string): Promise<LoadedConfig> {
  const [document, extra] = await readDocuments(file);
  if (!document) throw new InputError(`${file}: the config is empty; it needs at least "version: 1"`);
  if (extra) throw new InputError(`${file}:${extra.lineOf()}: a config is one document, and a second starts here`);
  return resolveConfig(document.value, {
    folder: dirname(resolve(file)),
    placeOf: (path) => `${file}:${document.lineOf(path)}`,
  });
}
