import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
import * as flag from "../flags.ts";
import type { Case } from "../generator/case.ts";
import { Client, type Target } from "../generator/client.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { requireAllRight } from "../generator/tally.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { startGateway } from "../servers/gateway.ts";
import { median } from "../statistics.ts";
import { cpuOf, requireLinux } from "../usage.ts";
import { POLICY_CONFIG, POLICY_STATE } from "../workloads/pod-policy.ts";
import { reviewsOption, variedCases } from "../workloads/varied.ts";
import { startCluster } from "../../harness/cluster.ts";
import { liveBytes } from "../../src/gateway/held-memory.ts";
import { projectPath } from "../../harness/tools.ts";

const [FIRST, WARM_UP, STARTS] = [1000, 10_000, 5];
const SETTLE_MS = 15_000;

interface QuietFlags extends flag.CommonFlags {
  readonly reviews?: string[];
  readonly rate: number;
  readonly idleSeconds: number;
}

async function firstAndLater(target: Target, cases: readonly Case[], rate: number) {
  const client = new Client(target, cases, { maxConnections: 25 });
  async function p99Of(count: number, perSecond: number): Promise<number> {
    const run = await runAtRate(client, [{ rate: perSecond, seconds: count / perSecond }]);
    requireAllRight(target.url, run);
    return run.p99Ms;
  }
  const firstMs = await p99Of(FIRST, rate);
  await p99Of(WARM_UP, 4000);
  return { firstMs, laterMs: await p99Of(FIRST, rate).finally(() => client.close()) };
}

async function idleShare(seconds: number): Promise<number> {
  const cluster = await startCluster();
  await cluster.apply(projectPath("deploy/openshift"));
  const config = { profiles: ["openshift"] };
  const gateway = await startGateway({ config, kubeconfig: cluster.kubeconfig, register: true, workers: 2 });
  await sleep(SETTLE_MS);
  const before = cpuOf(gateway.pid).totalUs;
  await sleep(seconds * 1000);
  const share = (cpuOf(gateway.pid).totalUs - before) / (seconds * 1e6);
  await gateway.stop();
  await cluster.stop();
  return share;
}

async function quiet(flags: QuietFlags): Promise<void> {
  requireLinux();
  const report = new Report(flags.out, "quiet");
  const cases = await variedCases(flags.reviews);
  // A full collection in the generator would pass for a stall of the server, so it has them between the starts.
  setFlagsFromString("--heap-growing-percent=2000");
  const starts = [];
  for (let start = 0; start <= STARTS; start++) {
    liveBytes();
    const gateway = await startGateway({ config: POLICY_CONFIG, state: POLICY_STATE, workers: 1 });
    starts.push({ readyMs: gateway.readyMs, ...(await firstAndLater(gateway.target("/validate"), cases, flags.rate)) });
    await gateway.stop();
  }
  // The first has warmed the generator, whose own start must not count.
  starts.shift();
  report.table(`The p99 of ${FIRST} reviews at ${flags.rate}/s`, starts, {
    "ready after ms": ({ readyMs }) => readyMs,
    "the first, ms": ({ firstMs }) => firstMs,
    "later, ms": ({ laterMs }) => laterMs,
  });
  report.say(`Median ratio: ${median(starts.map(({ firstMs, laterMs }) => firstMs / laterMs)).toFixed(1)}.`);
  announce("Watching an idle gateway");
  const idle = await idleShare(flags.idleSeconds);
  report.say(`Idle, with the openshift profile, two workers and the Lease: ${(idle * 100).toFixed(2)}% of a core.`);
  report.save({ flags, starts, idle });
}

export const quietCommand = new Command("quiet")
  .description("the first reviews after a start, and the CPU of an idle gateway")
  .addOption(reviewsOption())
  .option("--rate <n>", "reviews per second", flag.rate, 500)
  .option("--idle-seconds <s>", "to watch", flag.seconds, 60)
  .action(quiet);
