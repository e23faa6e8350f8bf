import { Command, Option } from "commander";
import { measureCosts } from "../cost.ts";
import { duel, steadyClient } from "../duel.ts";
import * as flag from "../flags.ts";
import { type Search, searchRate, stepOf } from "../generator/search.ts";
import { requireAllRight } from "../generator/tally.ts";
import { latencyChart, latencySeries, NAMED_RUN_COLUMNS } from "../report/latency.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { engineOf, startGateway } from "../servers/gateway.ts";
import { type Engine, startFloor, startGo, startOpa, tryCases } from "../servers/peers.ts";
import { startPepr } from "../servers/pepr.ts";
import { requireLinux } from "../usage.ts";
import { POLICY_CHECKS, POLICY_CONFIG, POLICY_STATE } from "../workloads/pod-policy.ts";
import type { Case } from "../generator/case.ts";
import { reviewsOption, variedCases } from "../workloads/varied.ts";

const PEERS = ["go", "opa", "pepr"];

interface CompareFlags extends flag.CommonFlags {
  readonly peers: string[];
  readonly reviews?: string[];
  readonly connections: number[];
  readonly workers: number;
  readonly seconds: number;
  readonly p99: number;
}

async function searchOn(
  { name, target }: Engine,
  cases: readonly Case[],
  peak: number,
  { seconds, p99 }: CompareFlags,
): Promise<Search> {
  const client = steadyClient(target, cases);
  return searchRate(stepOf(client, name, seconds, p99), peak / 8, p99).finally(() => client.close());
}

async function compare(flags: CompareFlags): Promise<void> {
  requireLinux();
  const report = new Report(flags.out, "compare");
  const cases = await variedCases(flags.reviews);
  announce("Starting the servers");
  const gateway = await startGateway({ config: POLICY_CONFIG, state: POLICY_STATE, workers: flags.workers });
  const sluice = engineOf("Sluice", gateway, "validate");
  const go = flags.peers.includes("go") ? await startGo() : undefined;
  const opa = flags.peers.includes("opa") ? await startOpa() : undefined;
  const pepr = flags.peers.includes("pepr") ? await startPepr() : undefined;
  const judges = [sluice, go, opa, pepr].filter((engine) => engine !== undefined);
  for (const { name, target } of judges) requireAllRight(name, await tryCases(target, POLICY_CHECKS));
  report.say(`${judges.map(({ name }) => name).join(", ")}: the same verdicts on ${POLICY_CHECKS.length} pods.`);

  const engines = [await startFloor(), ...judges];
  const subjects = engines.map((engine) => ({ ...engine, cases }));
  const costs = [];
  for (const connections of flags.connections) {
    const measured = await measureCosts(subjects, flags.seconds / 2, connections);
    costs.push(...measured.map((cost) => ({ ...cost, connections })));
  }
  report.table(`CPU per review, on ${cases.length} reviews; Sluice's workers: ${flags.workers}`, costs, {
    connections: ({ connections }) => connections,
    server: ({ name }) => name,
    "CPU µs": ({ cpuUs }) => cpuUs,
    "x floor": ({ multiple }) => multiple,
    "flat out/s": ({ perSecond }) => perSecond,
  });
  const rows = [];
  for (const engine of engines) {
    const peak = Math.max(...costs.filter(({ name }) => name === engine.name).map(({ perSecond }) => perSecond));
    rows.push({ name: engine.name, ...(await searchOn(engine, cases, peak, flags)) });
  }
  const steps = rows.flatMap(({ name, steps }) => steps.map((step) => ({ name, ...step })));
  report.table(`Every rate that was tried, for ${flags.seconds} s`, steps, NAMED_RUN_COLUMNS);
  report.table(
    `One pod policy; Sluice's workers: ${flags.workers}; sustained: all right, p99 within ${flags.p99} ms`,
    rows,
    {
      server: ({ name }) => name,
      "sustained/s": ({ highest }) => highest && Math.round(highest.rate),
      "p99 ms there": ({ highest }) => highest?.p99Ms,
      "limited by": ({ ceiling }) => ceiling && (ceiling.generator.wasLimit ? "THE GENERATOR" : "the server"),
    },
  );

  const opaRate = rows.find(({ name }) => name === opa?.name)?.highest?.rate;
  const besideOpa = opa && opaRate ? await duel(report, [sluice, opa], opaRate, { ...flags, cases }) : undefined;
  report.faults([...steps, ...(besideOpa?.runs ?? [])]);
  const series = rows.map(({ name, steps }) => latencySeries(name, steps, "p99Ms"));
  const chart = latencyChart("One pod policy: p99 latency against rate", series);
  report.save({ flags, costs, rows, besideOpa }, { ...chart, x: { ...chart.x, log: true } });
}

export const compareCommand = new Command("compare")
  .description("one pod policy on Sluice, a Go webhook, OPA and Pepr, beside a bare node:https server")
  .addOption(new Option("--peers <names...>", "those to run").choices(PEERS).default(PEERS))
  .addOption(reviewsOption())
  .addOption(flag.connectionsOption())
  .addOption(flag.workersOption())
  .option("--seconds <s>", "at each rate", flag.seconds, 2)
  .option("--p99 <ms>", "the most at a rate that counts as sustained", flag.milliseconds, 50)
  .action(compare);
