import { Command } from "commander";
import { measureCosts } from "../cost.ts";
import { steadyClient } from "../duel.ts";
import * as flag from "../flags.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { NAMED_RUN_COLUMNS } from "../report/latency.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { engineOf, type Gateway, startGateway } from "../servers/gateway.ts";
import { requireLinux } from "../usage.ts";
import { POLICY_CASES, POLICY_CONFIG, POLICY_STATE } from "../workloads/pod-policy.ts";

const SAMPLE_RATIOS = [0, 0.01, 1];

interface RecordingFlags extends flag.CommonFlags {
  readonly workers: number;
  readonly seconds: number;
  readonly rate: number;
}

async function startSubject(sampleRatio: number, workers: number) {
  // Beside the config, so that it goes with the gateway's folder.
  const recording = { directory: "recording", sampleRatio, maxMiB: 64 };
  const gateway = await startGateway({ config: { ...POLICY_CONFIG, recording }, state: POLICY_STATE, workers });
  return { ...engineOf(`sampleRatio ${sampleRatio}`, gateway, "validate"), gateway, cases: POLICY_CASES };
}

async function countsOf(gateway: Gateway) {
  const metric = await gateway.metrics();
  return { recorded: metric("sluice_recording_reviews_total"), dropped: metric("sluice_recording_dropped_total") };
}

async function recording(flags: RecordingFlags): Promise<void> {
  requireLinux();
  const { workers, seconds, rate } = flags;
  const report = new Report(flags.out, "recording");
  announce("Starting the gateways");
  const subjects = [];
  for (const sampleRatio of SAMPLE_RATIOS) subjects.push(await startSubject(sampleRatio, workers));

  const measured = await measureCosts(subjects, seconds / 5);
  const costs = [];
  const runs = [];
  for (const [at, { name, gateway, target }] of subjects.entries()) {
    const before = await countsOf(gateway);
    costs.push({ ...measured[at]!, ...before });
    const client = steadyClient(target, POLICY_CASES);
    const run = await runAtRate(client, [{ rate, seconds }], { label: name }).finally(() => client.close());
    runs.push({ name, ...run, dropped: (await countsOf(gateway)).dropped - before.dropped });
  }
  report.table(`One pod policy, flat out; workers: ${workers}`, costs, {
    server: ({ name }) => name,
    "CPU µs/review": ({ cpuUs }) => cpuUs,
    "x off": ({ multiple }) => multiple,
    "front µs/review": ({ mainThreadUs }) => mainThreadUs,
    "flat out/s": ({ perSecond }) => perSecond,
    recorded: ({ recorded }) => recorded,
    dropped: ({ dropped }) => dropped,
  });
  report.table(`Latency, for ${seconds} s each`, runs, { ...NAMED_RUN_COLUMNS, dropped: ({ dropped }) => dropped });
  report.faults(runs);
  report.save({ flags, costs, runs });
}

export const recordingCommand = new Command("recording")
  .description("what recording costs in CPU and latency, at sample ratios of 0, 0.01 and 1")
  .addOption(flag.workersOption())
  .option("--seconds <s>", "of measured load for each gateway, flat out and again at the rate", flag.seconds, 5)
  .option("--rate <n>", "reviews per second, for the latency", flag.rate, 1000)
  .action(recording);
