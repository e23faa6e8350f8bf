import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { InputError, messageOf } from "../base/errors.ts";
import { resolveConfig, type LoadedConfig } from "../plan/config/load.ts";
import { planLocally } from "../plan/local.ts";
import { bundledFiles } from "./config-files.ts";
import type { Site } from "../sdk/plugin.ts";

/** Loads the plugins from the ConfigMap's files alone, as a pod will. */
export async function rehearse(
  configFile: string,
  loaded: LoadedConfig,
  files: Record<string, string>,
  site: Site,
): Promise<void> {
  if (bundledFiles(loaded).length === 0) return;
  const folder = await realpath(await mkdtemp(join(tmpdir(), "sluice-manifests-")));
  try {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), text);
    }
    const config = { ...loaded.config, policies: loaded.policyPaths };
    const mounted = await resolveConfig(config, { folder, placeOf: () => configFile, site });
    const outside = bundledFiles(mounted).find((file) => !file.startsWith(folder + sep));
    if (outside) throw new Error(`${outside} is imported by its full path`);
    await planLocally(mounted.spec);
  } catch (error) {
    const cause = messageOf(error).replaceAll(folder + sep, "");
    const advice = "A pod has only the files that they import from the config's folder: bundle any package into them";
    throw new InputError(`the plugins would not load in a pod: ${cause}\n${advice}`);
  } finally {
    await rm(folder, { recursive: true });
  }
}
