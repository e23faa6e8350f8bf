import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { findTool, howToGet, installTools } from "#tools";
import { InputError } from "../src/base/errors.ts";

const ROOT = dirname(createRequire(import.meta.url).resolve("sluice-gateway/package.json"));

/** The same from the sources as from dist/. */
export const projectPath = (...steps: string[]) => join(ROOT, ...steps);

export function ensureTools(...names: string[]): void {
  const missing = installTools(names);
  if (missing.length > 0) throw new InputError(howToGet(missing));
}

/** For `test.skipIf(!hasTool("promtool"))`. `npm test` warns of what is missing, and fails if CI is set. */
export const hasTool = (name: string) => findTool(name) !== undefined;

/** The path of etcd, kube-apiserver, kube-controller-manager, kubectl, helm or promtool. */
export function toolPath(name: string): string {
  const path = findTool(name);
  if (!path) throw new Error(`Run \`npm test\` once to set up. ${howToGet([name])}`);
  return path;
}
