// Sluice's p99 beside OPA's, at the highest rate that OPA sustains.
import { Client, KEPT_CONNECTIONS, type Target } from "./generator/client.ts";
import { stepOf, sustains } from "./generator/search.ts";
import { NAMED_RUN_COLUMNS, type NamedRun } from "./report/latency.ts";
import type { Report } from "./report/report.ts";
import { figure } from "./report/table.ts";
import type { Engine } from "./servers/peers.ts";
import { median } from "./statistics.ts";
import type { Case } from "./generator/case.ts";

const ROUNDS = 3;
const ATTEMPTS = 4;
const STEP_DOWN = 0.85;

interface Terms {
  readonly cases: readonly Case[];
  readonly seconds: number;
  readonly p99: number;
}

/** It opens no connection under load, so that engines are compared on judging and not on handshakes. */
export const steadyClient = (target: Target, cases: readonly Case[]) =>
  new Client(target, cases, { maxConnections: KEPT_CONNECTIONS });

async function takeTurns(
  engines: readonly Engine[],
  rate: number,
  { cases, seconds, p99 }: Terms,
): Promise<NamedRun[][]> {
  const sides = engines.map(({ name, target }) => ({
    name,
    client: steadyClient(target, cases),
    runs: [] as NamedRun[],
  }));
  for (let round = 0; round < ROUNDS; round++)
    for (const { name, client, runs } of sides)
      runs.push({ name, ...(await stepOf(client, name, seconds, p99)(rate)) });
  for (const { client } of sides) client.close();
  return sides.map(({ runs }) => runs);
}

/** The search may have ended on a lucky step. Against an OPA that is falling behind any ratio could be had, so it steps down. */
export async function duel(report: Report, engines: readonly [Engine, Engine], foundRate: number, terms: Terms) {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const rate = Math.ceil(foundRate * STEP_DOWN ** attempt);
    const [own = [], peer = []] = await takeTurns(engines, rate, terms);
    if (peer.filter((run) => sustains(run, terms.p99)).length < ROUNDS / 2) {
      report.say(`OPA did not sustain ${figure(rate)}/s when it was tried again.`);
      continue;
    }
    const p99Of = (runs: NamedRun[]) => median(runs.map((run) => (run.right === run.calls ? run.p99Ms : Infinity)));
    const [sluiceP99Ms, opaP99Ms, runs] = [p99Of(own), p99Of(peer), [...own, ...peer]];
    report.table("At the highest rate that OPA sustains", runs, NAMED_RUN_COLUMNS);
    const ratio = `${figure(opaP99Ms / sluiceP99Ms)} times as long`;
    report.say(
      `Median p99 at ${figure(rate)}/s: Sluice ${figure(sluiceP99Ms)} ms, OPA ${figure(opaP99Ms)} ms, ${ratio}.`,
    );
    return { rate, sluiceP99Ms, opaP99Ms, runs };
  }
  return undefined;
}
