import { runAtRate, type RunResult } from "../generator/fixed-rate.ts";
import type { Totals } from "../generator/tally.ts";
import { PERCENTILE_COLUMNS } from "../report/latency.ts";
import type { Report } from "../report/report.ts";
import { figure } from "../report/table.ts";
import type { GrowthFlags } from "./flags.ts";
import { startLive, until } from "./live.ts";
import { auditOfLists, duringRelist } from "./relist.ts";

const MIB = 2 ** 20;
/** A kind's log is compacted once it is so much larger than its live objects. */
const GARBAGE_SHARE = 0.3;
const BLOCK_BYTES = MIB;

interface Row extends Totals, Pick<RunResult, "seconds">, Partial<Pick<RunResult, "generator">> {
  readonly name: string;
  readonly changesPerSecond?: number;
  readonly appendedMiB?: number;
  readonly logMiB?: number;
}

export async function growChanges(report: Report, flags: GrowthFlags): Promise<void> {
  const audit = auditOfLists();
  const live = await startLive(flags.clusterObjects, audit.flags);
  const { changer, gateway, client } = live;
  const liveBytes = (await gateway.metrics())("sluice_snapshot_bytes");
  const appendedBytes = () => (changer.progress().stored * liveBytes) / flags.clusterObjects;
  const logMiB = async () => (await gateway.metrics())("sluice_snapshot_resident_bytes") / MIB;

  async function phase(name: string, endsEarly = () => false): Promise<Row> {
    const [before, early] = [changer.progress(), new AbortController()];
    const running = runAtRate(client, [flags], { label: name, signal: early.signal });
    const watch = setInterval(() => endsEarly() && early.abort(), 50);
    const run = await running.finally(() => clearInterval(watch));
    const changesPerSecond = (changer.progress().changes - before.changes) / run.seconds;
    return { name, ...run, changesPerSecond, appendedMiB: appendedBytes() / MIB, logMiB: await logMiB() };
  }

  const rows = [await phase("quiet")];
  changer.setRate(flags.changes);
  rows.push(await phase("changing", () => appendedBytes() > 0.9 * GARBAGE_SHARE * liveBytes));
  await until("compaction to start", () => appendedBytes() > GARBAGE_SHARE * liveBytes + BLOCK_BYTES);
  rows.push(await phase("changing and compacting"));
  changer.setRate(0);
  await live.confirmCurrent();
  const { whole, listing } = await duringRelist(live, audit, flags.rate);
  await live.confirmCurrent();
  rows.push(
    { name: "API server restart, in all", ...whole },
    { name: "its relist alone", ...listing, logMiB: await logMiB() },
  );
  await live.stop();

  const size = `${figure(flags.clusterObjects)} ConfigMaps (${figure(liveBytes / MIB)} MiB, ready in ${figure(gateway.readyMs / 1000)} s)`;
  report.table(
    `A changing cluster: ${figure(flags.rate)} reviews/s on ${size}; ${figure(flags.changes)} changes/s asked`,
    rows,
    {
      while: ({ name }) => name,
      s: ({ seconds }) => seconds,
      "changes/s": ({ changesPerSecond }) => changesPerSecond,
      ...PERCENTILE_COLUMNS,
      "not right": ({ calls, right }) => calls - right,
      "MiB changed": ({ appendedMiB }) => appendedMiB,
      "log MiB": ({ logMiB }) => logMiB,
      "generator ms late": ({ generator }) => generator?.lagP99Ms,
    },
  );
  for (const { name, generator } of rows) if (generator?.wasLimit) report.say(`The generator was the limit: ${name}`);
  report.faults(rows);
  report.save({ flags, liveBytes, readyMs: gateway.readyMs, rows });
}
