import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { wholeNumber } from "../../src/commands/flags.ts";
import * as flag from "../flags.ts";
import { Client } from "../generator/client.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { type LocalCluster, startCluster } from "../../harness/cluster.ts";
import type { Gateway } from "../servers/gateway.ts";
import { ensureTools, projectPath } from "../../harness/tools.ts";
import { FREE, type Gate, GATED, type RunningGate, startGate, writePod } from "../servers/writes.ts";
import { Durations } from "../statistics.ts";
import { clientPortsOf, cpuOf, requireLinux } from "../usage.ts";
import { benchPlugin, namespaceOf } from "../workloads/pod-policy.ts";
import { SCC_CONFIG, sccState } from "../workloads/scc.ts";

const POLICY: Gate = { name: "pod policy", plugin: benchPlugin("pod-policy"), calls: 1 };
const SCC: Gate = { name: "SCC", plugin: SCC_CONFIG.plugins[0]!, calls: 2 };
const HANDSHAKES = 1000;
const PAUSE_MS = 200;

interface ApiserverFlags extends flag.CommonFlags {
  readonly writes: number;
  readonly burst: number;
  readonly bursts: number;
  readonly workers: number;
}

/** Gated and free writes take turns, so that both meet the same cluster and the same noise. */
async function alternate(
  gate: RunningGate,
  turns: number,
  size: number,
  write: (namespace: typeof GATED | typeof FREE) => Promise<number[]>,
) {
  const [gated, free] = [new Durations(), new Durations()];
  await gate.judging(turns * size, async () => {
    for (let turn = 0; turn < turns; turn++) {
      for (const ms of await write(GATED)) gated.record(ms);
      for (const ms of await write(FREE)) free.record(ms);
    }
  });
  return { gated: gated.percentiles(), free: free.percentiles() };
}

const singleWrites = (cluster: LocalCluster, gate: RunningGate, writes: number) =>
  alternate(gate, writes, 1, async (namespace) => [await writePod(cluster, namespace)]);

async function burstsOfWrites(cluster: LocalCluster, gate: RunningGate, size: number, bursts: number) {
  const port = Number(new URL(gate.gateway.target("/").url).port);
  const cpuBefore = cpuOf(gate.gateway.pid).totalUs;
  let connections = 0;
  const latency = await alternate(gate, bursts, size, async (namespace) => {
    await sleep(PAUSE_MS);
    const known = clientPortsOf(port);
    const times = await Promise.all(Array.from({ length: size }, () => writePod(cluster, namespace)));
    connections += [...clientPortsOf(port)].filter((client) => !known.has(client)).length;
    return times;
  });
  const cpuMs = (cpuOf(gate.gateway.pid).totalUs - cpuBefore) / 1000 / bursts;
  return { ...latency, connections: connections / bursts, cpuMs };
}

/** The gateway's CPU for one full handshake, with no API server between. */
async function handshakeUs(gateway: Gateway): Promise<number> {
  const client = new Client(gateway.target("/"), []);
  const before = cpuOf(gateway.pid).totalUs;
  while (client.handshakes < HANDSHAKES) await client.connect(100).finally(() => client.close());
  await sleep(PAUSE_MS);
  return (cpuOf(gateway.pid).totalUs - before) / client.handshakes;
}

async function apiserver(flags: ApiserverFlags): Promise<void> {
  requireLinux();
  ensureTools("etcd", "kube-apiserver", "kubectl");
  const report = new Report(flags.out, "apiserver");
  announce("Starting etcd and kube-apiserver");
  const cluster = await startCluster();
  await cluster.apply(projectPath("deploy/openshift/crds/securitycontextconstraints.yaml"));
  await cluster.apply([namespaceOf(FREE), ...(await sccState())]);

  const added = [];
  for (const setUp of [POLICY, SCC]) {
    announce(`Single writes: ${setUp.name}`);
    const gate = await startGate(cluster, setUp, "ecdsa", flags.workers);
    await singleWrites(cluster, gate, flags.writes);
    added.push({ name: setUp.name, calls: setUp.calls, ...(await singleWrites(cluster, gate, flags.writes)) });
    await gate.stop();
  }
  report.table(`Creating ${flags.writes} pods one at a time, with Sluice and without, in ms`, added, {
    gate: ({ name }) => name,
    "calls/write": ({ calls }) => calls,
    "p50 without": ({ free }) => free.p50Ms,
    "p50 with": ({ gated }) => gated.p50Ms,
    "p50 added": ({ gated, free }) => gated.p50Ms - free.p50Ms,
    "p99 without": ({ free }) => free.p99Ms,
    "p99 with": ({ gated }) => gated.p99Ms,
    "p99 added": ({ gated, free }) => gated.p99Ms - free.p99Ms,
  });

  const bursts = [];
  for (const keyType of ["ecdsa", "rsa"]) {
    announce(`Bursts: ${keyType}`);
    const gate = await startGate(cluster, POLICY, keyType, flags.workers);
    await burstsOfWrites(cluster, gate, flags.burst, 2);
    const measured = await burstsOfWrites(cluster, gate, flags.burst, flags.bursts);
    bursts.push({ keyType, ...measured, handshakeUs: await handshakeUs(gate.gateway) });
    await gate.stop();
  }
  report.table(`${flags.bursts} bursts of ${flags.burst} writes at once, under the pod policy; latency in ms`, bursts, {
    key: ({ keyType }) => keyType,
    "new connections/burst": ({ connections }) => connections,
    "p50 without": ({ free }) => free.p50Ms,
    "p50 with": ({ gated }) => gated.p50Ms,
    "p99 without": ({ free }) => free.p99Ms,
    "p99 with": ({ gated }) => gated.p99Ms,
    "Sluice CPU ms/burst": ({ cpuMs }) => cpuMs,
    "CPU µs/handshake": ({ handshakeUs }) => handshakeUs,
  });
  await cluster.stop();
  report.save({ flags, added, bursts });
}

export const apiserverCommand = new Command("apiserver")
  .description("through a real kube-apiserver: the latency added to a write, and bursts of new connections")
  .option("--writes <n>", "single writes, with Sluice and without", wholeNumber(1, 20_000), 1000)
  .option("--burst <n>", "writes at once", wholeNumber(1, 1000), 100)
  .option("--bursts <n>", "for each kind of key", wholeNumber(1, 100), 10)
  .addOption(flag.workersOption())
  .action(apiserver);
