import { execFileSync } from "node:child_process";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { type LocalCluster, startCluster } from "../../harness/cluster.ts";
import { ensureTools } from "../../harness/tools.ts";
import { REPORT_DEFINITIONS } from "../../src/background/reports/definitions.ts";
import { InputError } from "../../src/base/errors.ts";
import { wholeNumber } from "../../src/commands/flags.ts";
import { steadyClient } from "../duel.ts";
import * as flag from "../flags.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { NAMED_RUN_COLUMNS } from "../report/latency.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { figure } from "../report/table.ts";
import { scratchFolder, startGateway } from "../servers/gateway.ts";
import { peakMiB, requireLinux } from "../usage.ts";
import { POLICY_CASES, POLICY_CONFIG, POLICY_STATE } from "../workloads/pod-policy.ts";
import { POD_SECURITY_POLICIES } from "../workloads/pod-security.ts";
import { typicalPod } from "../workloads/pod.ts";

const [MOST_MIB, MOST_SLOWDOWN] = [500, 2];
const WRITERS = 8;
const TEAMS = 100;
/** Fewer reports than this a second count as stuck. */
const SLOWEST_RATE = 5;

interface ReportsFlags extends flag.CommonFlags {
  readonly pods: number;
  readonly policies?: string;
  readonly workers: number;
  readonly seconds: number;
  readonly rate: number;
  readonly clusterYields?: boolean;
}

async function storePods(cluster: LocalCluster, count: number): Promise<void> {
  let next = 0;
  async function write(): Promise<void> {
    for (let at; (at = next++) < count;) {
      const { metadata, spec } = typicalPod();
      const pod = { metadata: { name: `web-${at}`, labels: metadata.labels, annotations: metadata.annotations }, spec };
      const path = `/api/v1/namespaces/team-${at % TEAMS}/pods`;
      const { status, body } = await cluster.request<{ message: string }>("POST", path, pod);
      if (status !== 201) throw new Error(`a pod was not stored: ${body.message}`);
    }
  }
  await Promise.all(Array.from({ length: WRITERS }, write));
}

async function countReports(cluster: LocalCluster): Promise<number> {
  type List = { items: unknown[]; metadata: { remainingItemCount?: number } };
  const { body } = await cluster.request<List>("GET", "/apis/wgpolicyk8s.io/v1alpha2/policyreports?limit=1");
  return body.items.length + (body.metadata.remainingItemCount ?? 0);
}

async function reports(flags: ReportsFlags): Promise<void> {
  requireLinux();
  ensureTools("etcd", "kube-apiserver", "kubectl");
  const { pods, rate, seconds, workers } = flags;
  const report = new Report(flags.out, "reports");
  announce(`Storing ${pods} pods`);
  const cluster = await startCluster();
  await cluster.apply([...REPORT_DEFINITIONS, ...POLICY_STATE]);
  await storePods(cluster, pods);
  for (const pid of flags.clusterYields ? await cluster.pids() : [])
    execFileSync("chrt", ["--all-tasks", "--idle", "--pid", "0", String(pid)]);

  const { scratch, write } = scratchFolder();
  const own = { apiVersion: "v1", kind: "List", items: POD_SECURITY_POLICIES };
  const config = { ...POLICY_CONFIG, policies: [flags.policies ? resolve(flags.policies) : write("pss.json", own)] };
  const gateway = await startGateway({ config, kubeconfig: cluster.kubeconfig, workers });
  const client = steadyClient(gateway.target("/validate"), POLICY_CASES);
  await runAtRate(client, [{ rate, seconds }], { label: "warming up" });
  const quiet = await runAtRate(client, [{ rate, seconds }], { label: "quiet" });

  writeFileSync(`${gateway.configFile}.new`, JSON.stringify({ version: 1, ...config, reports: { enabled: true } }));
  renameSync(`${gateway.configFile}.new`, gateway.configFile);
  const done = new AbortController();
  const mostSeconds = 30 + pods / SLOWEST_RATE;
  const running = runAtRate(client, [{ rate, seconds: mostSeconds }], { label: "reporting", signal: done.signal });
  void running.then(() => done.abort());
  let written = 0;
  while (!done.signal.aborted && (written = await countReports(cluster)) < pods) await sleep(2000);
  done.abort();
  const [busy, mostMiB] = [await running, peakMiB(gateway.pid)];
  client.close();
  await gateway.stop();
  await cluster.stop();
  rmSync(scratch, { recursive: true });
  if (written < pods) throw new InputError(`only ${written} of ${pods} reports were written`);

  const runs = [
    { name: "quiet", ...quiet },
    { name: "while reports are written", ...busy },
  ];
  const slowdown = busy.p99Ms / quiet.p99Ms;
  const verdict = (holds: boolean) => (holds ? "met" : "MISSED");
  report.table("Reviews", runs, NAMED_RUN_COLUMNS);
  report.say(`${written} reports in ${figure(busy.seconds)} s.`);
  report.say(`Peak memory: ${figure(mostMiB)} MiB; under ${MOST_MIB}: ${verdict(mostMiB < MOST_MIB)}.`);
  report.say(
    `p99: ${figure(slowdown)} times the quiet one; at most ${MOST_SLOWDOWN}: ${verdict(slowdown <= MOST_SLOWDOWN)}.`,
  );
  report.faults(runs);
  report.save({ flags, runs, written, peakMiB: mostMiB, slowdown });
}

export const reportsCommand = new Command("reports")
  .description("memory, and the latency of reviews, while PolicyReports are written for every pod")
  .option("--pods <n>", "stored pods", wholeNumber(1, 150_000), 10_000)
  .option("--policies <path>", "your own policies for pods, which must only audit, in place of the built-in set")
  .addOption(flag.workersOption())
  .option("--seconds <s>", "of quiet load", flag.seconds, 30)
  .option("--rate <n>", "reviews per second", flag.rate, 200)
  .option("--cluster-yields", "give etcd and kube-apiserver only idle cores, as if they ran on another machine")
  .action(reports);
