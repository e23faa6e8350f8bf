// A gateway on a real cluster whose ConfigMaps can be made to change.
import { fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../generator/client.ts";
import { runFlatOut } from "../generator/flat-out.ts";
import { announce } from "../report/progress.ts";
import { startCluster } from "../../harness/cluster.ts";
import { startGateway } from "../servers/gateway.ts";
import { tryCases } from "../servers/peers.ts";
import { ensureTools } from "../../harness/tools.ts";
import { NAMESPACE } from "../workloads/pod.ts";
import { benchPlugin, namespaceOf } from "../workloads/pod-policy.ts";
import { CONFIG_MAPS, configMap, podNaming, settingsCases } from "../workloads/settings.ts";
import type { ChangerProgress, ChangerSetUp } from "./changer.ts";

const PATIENCE_SECONDS = 300;

export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  for (const giveUpAtMs = performance.now() + PATIENCE_SECONDS * 1000; !(await holds()); await sleep(50))
    if (performance.now() > giveUpAtMs) throw new Error(`waited ${PATIENCE_SECONDS} s in vain for ${what}`);
}

function startChanger(setUp: ChangerSetUp) {
  const env = { ...process.env, CHANGER: JSON.stringify(setUp) };
  const child = fork(new URL("changer.js", import.meta.url), { env });
  let latest: ChangerProgress = { filled: false, changes: 0, stored: 0 };
  child.on("message", (progress: ChangerProgress) => (latest = progress));
  return {
    progress(): ChangerProgress {
      if (latest.fault || !child.connected)
        throw new Error(`the cluster cannot be changed: ${latest.fault ?? "see above"}`);
      return latest;
    },
    setRate: (rate: number) => void child.send(rate),
    stop: () => child.disconnect(),
  };
}

export type Live = Awaited<ReturnType<typeof startLive>>;

export async function startLive(objects: number, apiserverFlags: readonly string[] = []) {
  ensureTools("etcd", "kube-apiserver");
  announce(`Starting a cluster, and filling it with ${objects} ConfigMaps`);
  // By default etcd keeps up to ten minutes of history, which at this rate would pass its quota.
  const cluster = await startCluster({ args: ["--etcd-compaction-interval=30s", ...apiserverFlags] });
  await cluster.request("POST", "/api/v1/namespaces", namespaceOf(NAMESPACE));
  const changer = startChanger({ url: cluster.url, ca: cluster.ca, token: cluster.token, objects });
  await until("the ConfigMaps", () => changer.progress().filled);
  const config = { plugins: [benchPlugin("settings")] };
  const gateway = await startGateway({ config, kubeconfig: cluster.kubeconfig, workers: 1 });
  const target = gateway.target("/validate");
  const client = new Client(target, settingsCases(objects));
  await runFlatOut(client, 3, "warming up");

  /** A gateway that had stopped following the cluster would look fast and flat, so a new object must change a verdict. */
  async function confirmCurrent(): Promise<void> {
    const name = `late-${Date.now()}`;
    await cluster.request("POST", CONFIG_MAPS, configMap(name, 0));
    await until("a new object to be seen", async () => (await tryCases(target, [podNaming(name, true)])).right > 0);
  }

  async function stop(): Promise<void> {
    changer.stop();
    client.close();
    await gateway.stop();
    await cluster.stop();
  }
  return { cluster, changer, gateway, client, confirmCurrent, stop };
}
