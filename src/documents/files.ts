import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { noteInput } from "../base/inputs.ts";
import { unreadable } from "./read.ts";

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

/**
 * The path itself if it is no folder, else the YAML and JSON files below it, sorted and each once.
 * By default hidden entries are left out: `.git`, editors' leftovers, and the `..data` copies in a mounted ConfigMap.
 */
export async function manifestFiles(
  root: string,
  isSearched = (name: string) => !name.startsWith("."),
): Promise<string[]> {
  const files: string[] = [];
  const visited = new Set<string>();

  async function visit(path: string): Promise<void> {
    const wanted = path === root || MANIFEST_NAME.test(path);
    const stats = await stat(path).catch((error: NodeJS.ErrnoException) => {
      // A dangling link matters only if it was meant to be a manifest.
      if (wanted || error.code !== "ENOENT") throw error;
    });
    if (path === root && !stats?.isDirectory()) return void files.push(path);
    if (!stats?.isDirectory() && !(wanted && stats?.isFile())) return;
    const real = await realpath(path);
    if (visited.has(real)) return;
    visited.add(real);
    if (stats.isFile()) return void files.push(path);
    noteInput(path);
    for (const name of (await readdir(path)).sort()) if (isSearched(name)) await visit(join(path, name));
  }

  noteInput(root);
  await visit(root).catch((error: NodeJS.ErrnoException) => Promise.reject(unreadable(error.path ?? root, error)));
  return files;
}
