import { readdirSync, realpathSync, statSync } from "node:fs";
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

  function visit(path: string): void {
    const wanted = path === root || MANIFEST_NAME.test(path);
    // A dangling link matters only if it was meant to be a manifest.
    const stats = statSync(path, { throwIfNoEntry: wanted });
    if (path === root && !stats?.isDirectory()) return void files.push(path);
    if (!stats?.isDirectory() && !(wanted && stats?.isFile())) return;
    const real = realpathSync.native(path);
    if (visited.has(real)) return;
    visited.add(real);
    if (stats.isFile()) return void files.push(path);
    noteInput(path);
    for (const name of readdirSync(path).sort()) if (isSearched(name)) visit(join(path, name));
  }

  noteInput(root);
  try {
    visit(root);
  } catch (error) {
    throw unreadable((error as NodeJS.ErrnoException).path ?? root, error);
  }
  return files;
}
