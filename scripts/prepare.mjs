// Brings a fresh clone to where it runs. Uses only Node's own modules, since no package may be installed yet.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const BUILD_INPUTS = ["src", "workers", "harness", "bench", "proto", "tsconfig.json", "package-lock.json"];

/** Runs a command in the project's root, and returns its exit status. */
export function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: "inherit" });
  if (error) console.error(`cannot run ${command}: ${error.message}`);
  return status ?? 1;
}

function npm(...args) {
  const status = run("npm", args);
  if (status !== 0) process.exit(status);
}

/** When the file, or anything in the folder, last changed; 0 if there is none. */
function changedAt(path) {
  const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
  const children = stats?.isDirectory() ? readdirSync(join(ROOT, path)) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...children.map((name) => changedAt(join(path, name))));
}

/** Installs the npm packages and builds, each only if it is missing or out of date. A failure ends the process. */
export function installAndBuild() {
  // npm writes this file last, so an install that was interrupted does not count. An install also builds.
  if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) npm("ci", "--include=dev");
  if (changedAt("dist/.built") < Math.max(...BUILD_INPUTS.map(changedAt))) npm("run", "--silent", "build");
}
