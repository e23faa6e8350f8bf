// Where a node keeps Rancher's data. The paths end up in shell scripts, and cannot move once they are in use.
import { posix } from "node:path";
import { check, invalid } from "../common/review.ts";
import type { ProvisioningCluster } from "./cluster.ts";

const FIELD = "spec.rkeConfig.dataDirectories";
const DIRECTORIES = ["k8sDistro", "provisioning", "systemAgent"] as const;
/** How the system agent's directory was set before it had a field. */
const VARIABLE = "CATTLE_AGENT_VAR_DIR";

type Directory = (typeof DIRECTORIES)[number];

const pathOf = ({ spec }: ProvisioningCluster, directory: Directory) =>
  spec?.rkeConfig?.dataDirectories?.[directory] ?? "";
const variableOf = ({ spec }: ProvisioningCluster) => spec?.agentEnvVars?.findLast(({ name }) => name === VARIABLE);
const variableRefusal = (fault: string) => invalid("spec.agentEnvVars", `${VARIABLE} ${fault}`);

function pathFault(path: string): string | undefined {
  if (!path.startsWith("/")) return "must be an absolute path";
  if (/["'`*?#~=%$|&;<>{}[\]()]/.test(path)) return "must not hold characters that a shell would interpret";
  return posix.resolve(path) === path ? undefined : 'must be a clean path, without ".", ".." or a spare "/"';
}

function checkNew(cluster: ProvisioningCluster): void {
  if (variableOf(cluster)) throw variableRefusal(`may not be set: use ${FIELD}.systemAgent`);
  const given = DIRECTORIES.map((name) => ({ name, path: pathOf(cluster, name) })).filter(({ path }) => path);
  for (const { name, path } of given) check(`${FIELD}.${name}`, pathFault(path));
  for (const { name, path } of given) {
    const parent = path.slice(0, path.lastIndexOf("/"));
    const clash = given.find((other) => other.name !== name && (other.path === path || other.path === parent));
    check(`${FIELD}.${name}`, clash && `may not equal ${clash.name}, or lie directly in it`);
  }
}

function checkKept(cluster: ProvisioningCluster, old: ProvisioningCluster, directory: Directory): void {
  if (pathOf(cluster, directory) !== pathOf(old, directory)) throw invalid(`${FIELD}.${directory}`, "is immutable");
}

function checkSystemAgent(cluster: ProvisioningCluster, old: ProvisioningCluster): void {
  const [variable, legacyPath, path] = [variableOf(cluster), variableOf(old)?.value, pathOf(cluster, "systemAgent")];
  if (!legacyPath) {
    checkKept(cluster, old, "systemAgent");
    if (variable?.value) throw variableRefusal("may not be added to a cluster that exists");
  } else if (!path) {
    if (variable?.value !== legacyPath)
      throw variableRefusal(`may not change, but its value may move to ${FIELD}.systemAgent`);
  } else if (variable) {
    throw variableRefusal(`must be removed when ${FIELD}.systemAgent is set`);
  } else if (path !== legacyPath) {
    throw invalid(`${FIELD}.systemAgent`, `must be the former value of ${VARIABLE}`);
  }
}

export function checkDataDirectories(cluster: ProvisioningCluster, old: ProvisioningCluster | undefined): void {
  if (!cluster.spec?.rkeConfig) return;
  if (!old) return checkNew(cluster);
  if (!old.spec?.rkeConfig) return;
  checkSystemAgent(cluster, old);
  checkKept(cluster, old, "k8sDistro");
  checkKept(cluster, old, "provisioning");
}
