import { Command, Option } from "commander";
import { type Phase, PHASES } from "../../src/sdk/request.ts";
import { webhookUrl, wholeNumber } from "../../src/commands/flags.ts";
import { readText } from "../../src/documents/read.ts";
import { InputError, messageOf } from "../../src/base/errors.ts";
import * as flag from "../flags.ts";
import { Client, type Target } from "../generator/client.ts";
import { runAtRate, type RunResult } from "../generator/fixed-rate.ts";
import { type Search, searchRate, stepOf } from "../generator/search.ts";
import { describeSearch, latencyChart, latencySeries, RUN_COLUMNS } from "../report/latency.ts";
import { Report } from "../report/report.ts";
import { startGateway } from "../servers/gateway.ts";
import { readCases } from "../workloads/reviews.ts";
import { SCC_CONFIG, sccCases, sccState } from "../workloads/scc.ts";

interface LoadFlags extends flag.CommonFlags {
  readonly url?: string;
  readonly ca?: string;
  readonly serverName?: string;
  readonly insecure?: boolean;
  readonly config?: string;
  readonly state?: string;
  readonly phase: Phase;
  readonly workers: number;
  readonly reviews?: string[];
  readonly expect?: "allowed" | "refused";
  readonly rate: number[];
  readonly p99?: number;
  readonly seconds: number;
  readonly warmUp: number;
  readonly connections: number;
  readonly timeout: number;
}

async function openTarget({
  url,
  ca,
  serverName,
  insecure,
  config,
  state,
  phase,
  workers,
}: LoadFlags): Promise<Target> {
  if (url) return { url, ca: ca && (await readText(ca)), serverName, insecure };
  const gateway = await startGateway({
    config: config ?? SCC_CONFIG,
    state: state ?? (config ? [] : await sccState()),
    workers,
  }).catch((error) => Promise.reject(new InputError(messageOf(error))));
  return gateway.target(`/${phase}`);
}

async function load(flags: LoadFlags): Promise<void> {
  const { url, reviews, p99, seconds } = flags;
  if (!reviews && (url || flags.config || flags.state || flags.expect))
    throw new InputError(
      "--url, --config, --state and --expect need --reviews: the built-in ones fit the built-in set-up only",
    );
  const cases = reviews
    ? await readCases(reviews, flags.expect && flags.expect === "allowed", flags.phase)
    : sccCases(flags.phase);
  const report = new Report(flags.out, "load");
  const limits = { maxConnections: flags.connections, timeoutSeconds: flags.timeout };
  const client = new Client(await openTarget(flags), cases, limits);
  const rates = flags.rate.toSorted((left, right) => left - right);
  // A search may have to stay below the highest rate given, so it is not warmed up there.
  const warmUpRate = p99 ? rates[0]! : rates.at(-1)!;
  const warmUp = await runAtRate(client, [{ rate: warmUpRate, seconds: flags.warmUp }], { label: "warming up" });

  const steps: RunResult[] = [];
  let search: Search | undefined;
  if (p99) {
    search = await searchRate(stepOf(client, "searching", seconds, p99), rates[0]!, p99);
    steps.push(...search.steps);
  } else {
    for (const rate of rates) steps.push(await runAtRate(client, [{ rate, seconds }], { label: `${rate}/s` }));
  }

  const server = url ?? `Sluice /${flags.phase}, workers: ${flags.workers}`;
  const work = reviews ? `reviews: ${cases.length}` : "SecurityContextConstraints";
  report.table(
    `${server}, ${work}; ${seconds} s at each rate, latency from the intended send time`,
    steps,
    RUN_COLUMNS,
  );
  if (search && p99) report.say(describeSearch(search, p99));
  else if (steps.some(({ generator }) => generator.wasLimit))
    report.say("Where the generator was the limit, the server may be faster than the row says.");
  report.faults([...steps, ...(warmUp.wrong > 0 ? [warmUp] : [])]);
  if (steps.every(({ right }) => right === 0)) process.exitCode = 1;
  const series = [
    latencySeries("p50", steps, "p50Ms"),
    latencySeries("p99", steps, "p99Ms"),
    latencySeries("p99.9", steps, "p999Ms"),
  ];
  report.save({ flags, highestRate: search?.highest?.rate, steps }, latencyChart(`${server}, ${work}`, series));
}

export const loadCommand = new Command("load")
  .description("send reviews to a webhook at fixed rates, and check every verdict")
  .addOption(
    new Option("--url <url>", "the webhook, with its path (default: a gateway of its own, on loopback)")
      .argParser(webhookUrl)
      .conflicts(["config", "state", "workers"]),
  )
  .option("--ca <file>", "the CA of the webhook's certificate")
  .option("--server-name <name>", "the name on that certificate, if not the URL's")
  .option("--insecure", "accept any certificate")
  .option("--config <file>", "for the gateway of its own (default: SecurityContextConstraints)")
  .option("--state <path>", "that gateway's cluster")
  .addOption(
    new Option("--phase <phase>", "that gateway's path, and the reviews to take from a recording")
      .choices(PHASES)
      .default("validate"),
  )
  .addOption(flag.workersOption())
  .option("--reviews <paths...>", "recordings, or files or folders of AdmissionReviews with the response to expect")
  .addOption(new Option("--expect <verdict>", "for reviews that have no response").choices(["allowed", "refused"]))
  .option("--rate <list>", "reviews per second, such as 100,500", flag.listOf(flag.rate), [500, 1000, 2000, 4000])
  .option("--p99 <ms>", "find the highest rate that holds this p99, starting at the lowest --rate", flag.milliseconds)
  .option("--seconds <s>", "at each rate", flag.seconds, 5)
  .option("--warm-up <s>", "load that is not measured", flag.seconds, 3)
  .option("--connections <n>", "the most that are opened", wholeNumber(1, 20_000), 256)
  .option("--timeout <s>", "for each call", wholeNumber(1, 30), 10)
  .action(load);
