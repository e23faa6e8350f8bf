// Finds the real programs that tests and benchmarks run, and installs them from conda-forge into .tools/.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { PROMTOOL_DIRS, PROMTOOL_HELP, unpackPromtool } from "./promtool.mjs";

const TOOLS_DIR = fileURLToPath(new URL("../.tools", import.meta.url));

const PACKAGE_OF = {
  etcd: "etcd",
  "kube-apiserver": "kubernetes-server=1.34",
  "kube-controller-manager": "kubernetes-server=1.34",
  kubectl: "kubernetes-client=1.34",
  helm: "kubernetes-helm",
  opa: "opa",
  go: "go-nocgo",
};

const CONDA_HELP =
  "The servers and clients are installed from conda-forge if micromamba, mamba or conda is on the PATH\n" +
  "(https://mamba.readthedocs.io tells how to get micromamba).";

/** What test/e2e/ needs. */
export const CLUSTER_TOOLS = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"];

/** An environment for each package, so that one which cannot be had does not hold back the rest. */
const prefixOf = (spec) => join(TOOLS_DIR, spec.replace("=", "-"));

/**
 * The program's path in KUBEBUILDER_ASSETS or else in .tools/, or undefined.
 * @param {string} name
 */
export function findTool(name) {
  const dirs = [process.env.KUBEBUILDER_ASSETS, PACKAGE_OF[name] && join(prefixOf(PACKAGE_OF[name]), "bin")];
  if (name === "promtool") dirs.push(...PROMTOOL_DIRS);
  return dirs.flatMap((dir) => (dir ? [resolve(dir, name)] : [])).find((path) => existsSync(path));
}

/** A shell's `micromamba` is often a function, with the program's path in MAMBA_EXE. */
function findInstaller() {
  const { MAMBA_EXE, CONDA_EXE } = process.env;
  const candidates = [MAMBA_EXE, "micromamba", "mamba", CONDA_EXE, "conda"].filter(Boolean);
  return candidates.find((command) => spawnSync(command, ["--version"]).status === 0);
}

function install(installer, spec) {
  const prefix = prefixOf(spec);
  const discard = () => rmSync(prefix, { recursive: true, force: true });
  console.error(`Installing ${spec} from conda-forge into ${prefix}`);
  discard();
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge", "--override-channels", spec];
  if (spawnSync(installer, args, { stdio: ["ignore", 2, 2] }).status !== 0) discard();
}

/**
 * Installs those of the programs that are missing, and returns the names of any that still are.
 * @param {string[]} names
 */
export function installTools(names) {
  const missing = () => names.filter((name) => !findTool(name));
  if (missing().includes("promtool")) unpackPromtool();
  const specs = new Set(missing().flatMap((name) => PACKAGE_OF[name] ?? []));
  const installer = specs.size > 0 && findInstaller();
  if (installer) for (const spec of specs) install(installer, spec);
  return missing();
}

/** @param {string[]} names */
export function howToGet(names) {
  return [
    `Missing programs: ${names.join(", ")}.`,
    ...(names.some((name) => PACKAGE_OF[name]) ? [CONDA_HELP] : []),
    ...(names.includes("promtool") ? [PROMTOOL_HELP] : []),
    "Or set KUBEBUILDER_ASSETS to a folder that holds the programs.",
  ].join("\n");
}
