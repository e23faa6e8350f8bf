// The config, policies and users' modules, as a pod gets them from a ConfigMap.
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, join, normalize, relative, resolve, sep } from "node:path";
import { InputError } from "../base/errors.ts";
import { manifestFiles } from "../documents/files.ts";
import { readText } from "../documents/read.ts";
import type { LoadedConfig } from "../plan/config/load.ts";
import { withImports } from "./imports.ts";

export const CONFIG_FILE = "sluice.yaml";

/** Running pods pick up a change to these keys. Any other needs new pods. */
export const RELOADED_KEYS = ["profiles", "plugins", "policies", "exemptions"];

const MAX_CONFIG_MAP_BYTES = 2 ** 20;
const MOUNTABLE_PATH = /^(?!\.\.)[\w.-]+(?:\/[\w.-]+)*$/;

/** A ConfigMap's keys have no slashes. */
export const SLASH_IN_KEY = "__";

const keyOf = (path: string) => path.replaceAll("/", SLASH_IN_KEY);

export const bundledFiles = ({ spec }: LoadedConfig) =>
  spec.policies.flatMap(({ source }) => ("bundle" in source ? source.bundle.inputs : []));

/** The text of policies, of users' modules and of the files that those import, by path from the config's folder. */
export async function moduleFiles(configFile: string, loaded: LoadedConfig): Promise<Map<string, string>> {
  const folder = await realpath(dirname(resolve(configFile)));
  const modules = loaded.config.plugins.flatMap(({ module, enabled }) =>
    module && enabled ? [normalize(module)] : [],
  );
  const texts = await withImports(bundledFiles(loaded), folder);
  const imported = [...texts.keys()].map((file) => relative(folder, file));
  const policies: string[] = [];
  for (const [at, path] of loaded.policyPaths.entries()) {
    const given = loaded.config.policies[at] ?? "";
    const found = await manifestFiles(path);
    if (found.length === 0)
      throw new InputError(`${configFile}: ${given} cannot go into a ConfigMap: it holds no file`);
    policies.push(...found.map((file) => join(given, relative(path, file))));
  }
  const files = new Map<string, string>();
  for (const path of [...new Set([...modules, ...imported, ...policies])].map((it) => it.replaceAll(sep, "/")).sort()) {
    const fail = (fault: string) => new InputError(`${configFile}: ${path} cannot go into a ConfigMap: ${fault}`);
    if (isAbsolute(path) || path.startsWith("../")) throw fail("use a relative path inside the config's folder");
    if (!MOUNTABLE_PATH.test(path)) throw fail("use only letters, digits and . _ - in its name");
    const rival = [CONFIG_FILE, ...files.keys()].find((other) => keyOf(other) === keyOf(path));
    if (rival) throw fail(`it would have the same key as ${rival}`);
    const file = resolve(folder, path);
    files.set(path, texts.get(file) ?? (await readText(file)));
  }
  return files;
}

export function checkConfigMapSize(texts: readonly string[]): void {
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (bytes > MAX_CONFIG_MAP_BYTES)
    throw new InputError(
      `the config with its modules and policies takes ${bytes} bytes, and a ConfigMap holds at most 1 MiB`,
    );
}
