import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { scratch } from "../recording/support.ts";
import { startGateway } from "../support/gateway.ts";

const RELEASE = fileURLToPath(new URL("fixtures/0.1.0/", import.meta.url));

/** A copy of what a user of 0.1.0 has, as a function from a file's name to its path. */
export function oldProject() {
  const folder = scratch();
  cpSync(RELEASE, folder, { recursive: true });
  return (name = "") => join(folder, name);
}

/** The later `--config` and `--state` replace those that `startGateway` makes. */
export async function serveOld(path, { args = [], ...options }) {
  const state = options.kubeconfig ? [] : ["--state", path("state.yaml")];
  const gateway = await startGateway({ ...options, args: ["--config", path("sluice.yaml"), ...state, ...args] });
  onTestFinished(() => gateway.stop());
  return gateway;
}

export const ticket = (name, data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "shop", labels: { kind: "ticket" } },
  data: { show: "hamlet", ...data },
});
