import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../src/base/errors.ts";
import { announce } from "../report/progress.ts";
import { namespaceOf, POLICY_STATE } from "../workloads/pod-policy.ts";
import { startCluster } from "../../harness/cluster.ts";
import { startDaemon } from "../../harness/daemon.ts";
import { type Engine, peerSetUp } from "./peers.ts";
import { ensureTools, projectPath } from "../../harness/tools.ts";

const VERSION = "1.1.4";
const FOLDER = projectPath(".tools", `pepr-${VERSION}`);

/** Pepr serves nothing until it has read its store, an object of this kind. */
const STORE_KIND = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "peprstores.pepr.dev" },
  spec: {
    group: "pepr.dev",
    scope: "Namespaced",
    names: { kind: "PeprStore", plural: "peprstores" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

function install(): void {
  // npm writes this file last.
  if (existsSync(join(FOLDER, "node_modules/.package-lock.json"))) return;
  announce(`Installing Pepr ${VERSION} from npm into ${FOLDER}`);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), JSON.stringify({ private: true, dependencies: { pepr: VERSION } }));
  // Its peer dependencies serve its command line only.
  const args = ["install", "--prefix", FOLDER, "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
  if (spawnSync("npm", args, { stdio: ["ignore", 2, 2] }).status !== 0)
    throw new InputError("Pepr could not be installed; --peers opa leaves it out");
}

/** With a cluster of its own, which ends with this process. */
export async function startPepr(): Promise<Engine> {
  install();
  ensureTools("etcd", "kube-apiserver", "kubectl");
  const cluster = await startCluster();
  await cluster.apply([STORE_KIND, namespaceOf("pepr-system"), ...POLICY_STATE]);
  const { scratch, certificate, key, port, serving } = await peerSetUp();
  // Nothing is inherited, so that no setting of the user's can lead Pepr to another cluster.
  const env = {
    KUBECONFIG: cluster.kubeconfig,
    NODE_ENV: "production",
    LOG_LEVEL: "warn",
    PEPR_WATCH_MODE: "false",
    PEPR_API_PATH: "bench",
    SSL_CERT_PATH: certificate,
    SSL_KEY_PATH: key,
  };
  const args = [projectPath("dist/bench/policies/pepr-module.js"), FOLDER, `${port}`];
  const daemon = startDaemon(process.execPath, args, { name: "Pepr", scratch, env });
  return serving(`Pepr ${VERSION}`, daemon, "/validate/bench");
}
