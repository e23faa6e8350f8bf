import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { wholeNumber } from "../../src/commands/flags.ts";
import * as flag from "../flags.ts";
import { Client } from "../generator/client.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { runFlatOut } from "../generator/flat-out.ts";
import { requireAllRight } from "../generator/tally.ts";
import { Timeline } from "../generator/timeline.ts";
import { monitor } from "../monitor.ts";
import { compute } from "../policies/busy.ts";
import { reportMemory } from "../report/memory.ts";
import { met, Report } from "../report/report.ts";
import { figure } from "../report/table.ts";
import { startGateway } from "../servers/gateway.ts";
import { cpuOf, requireLinux } from "../usage.ts";
import { benchPlugin, POLICY_CASES, POLICY_STATE } from "../workloads/pod-policy.ts";
import { SCC_CONFIG, sccCases, sccState } from "../workloads/scc.ts";

const CALM_SHARE = 0.5;
const CALM_SECONDS = 5;
const WINDOWS = 12;
/** What the generator cannot send soon is dropped, or its own backlog would prolong the overload. */
const MAX_WAIT_MS = 100;

interface OverloadFlags extends flag.CommonFlags {
  readonly pluginMs: number;
  readonly scc?: boolean;
  readonly factor: number;
  readonly seconds: number;
  readonly workers: number;
  readonly connections: number;
}

/** By the fastest of many tries, which is the one that nothing interrupted. */
function roundsPerMs(): number {
  const rounds = 2000;
  const times = Array.from({ length: 50 }, () => {
    const startMs = performance.now();
    compute(rounds);
    return performance.now() - startMs;
  });
  return rounds / Math.min(...times);
}

async function workloadOf({ scc, pluginMs }: OverloadFlags) {
  if (scc)
    return { name: "the bare SCC path", config: SCC_CONFIG, state: await sccState(), cases: sccCases("validate") };
  const busy = benchPlugin("busy", { config: { rounds: Math.ceil(roundsPerMs() * pluginMs) } });
  const config = { plugins: [busy, benchPlugin("pod-policy")] };
  return { name: `a plugin that costs ${pluginMs} ms of CPU`, config, state: POLICY_STATE, cases: POLICY_CASES };
}

/** Overload and calm are one schedule, so the calm meets whatever the overload has left in the queues. */
async function flood(client: Client, peak: number, { factor, seconds }: OverloadFlags) {
  const endMs = seconds * 1000;
  const [answers, recovery] = [new Timeline(endMs / WINDOWS), new Timeline(200)];
  let sent = 0;
  const stages = [
    { rate: peak * factor, seconds },
    { rate: peak * CALM_SHARE, seconds: CALM_SECONDS },
  ];
  const run = await runAtRate(client, stages, {
    label: "overload",
    maxWaitMs: MAX_WAIT_MS,
    onSend: (atMs) => (sent += atMs < endMs ? 1 : 0),
    observe(finding, dueMs, latencyMs) {
      if (dueMs + latencyMs < endMs) answers.add(finding, dueMs + latencyMs, latencyMs);
      recovery.add(finding, dueMs - endMs, latencyMs);
    },
  });
  return { run, offered: sent / seconds, windows: answers.windows(), recovery };
}

/** Adds the cores used behind the front, which tell workers that were starved from cores that ran slower. */
async function withWorkerCores<T extends object>(pid: number, work: () => Promise<T>) {
  const behindFrontUs = ({ totalUs, mainThreadUs } = cpuOf(pid)) => totalUs - mainThreadUs;
  const [beforeUs, startMs] = [behindFrontUs(), performance.now()];
  const result = await work();
  return { ...result, cores: (behindFrontUs() - beforeUs) / 1000 / (performance.now() - startMs) };
}

async function overload(flags: OverloadFlags): Promise<void> {
  requireLinux();
  const report = new Report(flags.out, "overload");
  const { name, cases, ...setUp } = await workloadOf(flags);
  const gateway = await startGateway({ ...setUp, workers: flags.workers });
  const client = new Client(gateway.target("/validate"), cases, { maxConnections: flags.connections });
  await runFlatOut(client, 3, "warming up");
  const atPeak = await withWorkerCores(gateway.pid, () => runFlatOut(client, CALM_SECONDS, "peak"));
  const peak = atPeak.perSecond;
  const calm = await runAtRate(client, [{ rate: peak * CALM_SHARE, seconds: CALM_SECONDS }], { label: "calm" });
  requireAllRight("at half the peak rate", calm);
  await client.connect(flags.connections);

  const stopMonitor = monitor(gateway, 500);
  const [{ run, offered, windows, recovery }, flooded] = await Promise.all([
    flood(client, peak, flags),
    withWorkerCores(gateway.pid, () => sleep(flags.seconds * 1000, {})),
  ]);
  const { memory, probes } = await stopMonitor();

  const windowSeconds = flags.seconds / WINDOWS;
  const rows = windows.map((window, at) => {
    const endSeconds = (at + 1) * windowSeconds;
    return { ...window, endSeconds, mib: memory.findLast(({ seconds }) => seconds <= endSeconds)?.mib };
  });
  report.table(`Overload of ${name}; workers: ${flags.workers}; peak ${figure(peak)}/s`, rows, {
    "until s": ({ endSeconds }) => endSeconds,
    "right/s": ({ right }) => right / windowSeconds,
    "% of peak": ({ right }) => (100 * right) / windowSeconds / peak,
    "p99 ms": ({ p99Ms }) => p99Ms,
    "shed/s": ({ shed }) => shed / windowSeconds,
    wrong: ({ wrong }) => wrong,
    failed: ({ failed }) => failed,
    unsent: ({ unsent }) => unsent,
    "memory MiB": ({ mib }) => mib,
  });
  const share = windows.reduce((sum, { right }) => sum + right, 0) / flags.seconds / peak;
  const normalP99Ms = Math.max(2 * calm.p99Ms, calm.p99Ms + 10);
  const recoveryMs = recovery.normalFromMs(normalP99Ms);
  const wasOffered = offered >= 0.95 * peak * flags.factor;
  const shortfall = wasOffered ? "" : `, SHORT of ${flags.factor}: the generator or --connections was the limit`;
  const recovered = recoveryMs === undefined ? `not within ${CALM_SECONDS - 1} s` : `after ${recoveryMs / 1000} s`;
  report.say(`Really offered: ${figure(offered)}/s, ${figure(offered / peak)} times the peak${shortfall}`);
  report.say(`Right answers: ${figure(share * 100)}% of the peak (above 80%: ${met(share > 0.8)})`);
  const workerCores = { peak: atPeak.cores, overload: flooded.cores };
  report.say(
    `Cores used by the workers: ${figure(workerCores.peak)} at the peak, ${figure(workerCores.overload)} in overload`,
  );
  const trend = reportMemory(
    report,
    memory.filter(({ seconds }) => seconds <= flags.seconds),
  );
  report.say(
    `Probes: ${probes.missed} of ${probes.asked} missed, the slowest took ${figure(probes.slowestMs)} ms (none missed: ${met(probes.missed === 0)})`,
  );
  report.say(
    `Normal again, with a p99 within ${figure(normalP99Ms)} ms: ${recovered} (within 2 s: ${met((recoveryMs ?? Infinity) <= 2000)})`,
  );
  report.faults([run]);

  const line = (name: string, key: "right" | "shed") => ({
    name,
    points: rows.map((row) => ({ x: row.endSeconds, y: row[key] / windowSeconds })),
  });
  const peakLine = { name: "peak", points: [0, flags.seconds].map((x) => ({ x, y: peak })) };
  report.save(
    {
      flags,
      workload: name,
      peak,
      offered,
      share,
      workerCores,
      recoveryMs,
      normalP99Ms,
      trend,
      probes,
      calm,
      run,
      rows,
      afterwards: recovery.windows(),
      memory,
    },
    {
      title: `Overload of ${name}`,
      x: { label: "seconds" },
      y: { label: "answers per second" },
      series: [line("right", "right"), line("shed with 429", "shed"), peakLine],
    },
  );
}

export const overloadCommand = new Command("overload")
  .description("offer a multiple of the gateway's peak rate, then watch it recover")
  .option("--plugin-ms <ms>", "the CPU that each review costs", flag.positiveNumber(10), 1)
  .addOption(new Option("--scc", "the bare SCC path instead, which needs spare cores").conflicts("pluginMs"))
  .option("--factor <n>", "times the peak rate", flag.positiveNumber(20), 3)
  .option("--seconds <s>", "of overload", flag.seconds, 60)
  .addOption(flag.workersOption())
  .option("--connections <n>", "opened beforehand", wholeNumber(25, 20_000), 3000)
  .action(overload);
