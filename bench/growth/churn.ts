import { runAtRate } from "../generator/fixed-rate.ts";
import { monitor } from "../monitor.ts";
import { RUN_COLUMNS } from "../report/latency.ts";
import { reportMemory } from "../report/memory.ts";
import type { Report } from "../report/report.ts";
import { figure } from "../report/table.ts";
import { residentMiB } from "../usage.ts";
import type { GrowthFlags } from "./flags.ts";
import { startLive } from "./live.ts";

const PARTS = 10;
const SAMPLES = 300;

export async function growChurn(report: Report, flags: GrowthFlags): Promise<void> {
  const live = await startLive(flags.clusterObjects);
  const { changer, gateway, client } = live;
  const seconds = flags.churnSeconds / PARTS;
  const stopMonitor = monitor(gateway, Math.max(250, (flags.churnSeconds * 1000) / SAMPLES));
  changer.setRate(flags.changes);
  const rows = [];
  for (let part = 1; part <= PARTS; part++) {
    const before = changer.progress().changes;
    const run = await runAtRate(client, [{ rate: flags.rate, seconds }], { label: `churn, part ${part} of ${PARTS}` });
    const changesPerSecond = (changer.progress().changes - before) / run.seconds;
    const logMiB = (await gateway.metrics())("sluice_snapshot_resident_bytes") / 2 ** 20;
    rows.push({ ...run, endSeconds: part * seconds, changesPerSecond, logMiB, mib: residentMiB(gateway.pid) });
  }
  const { changes } = changer.progress();
  changer.setRate(0);
  const { memory, probes } = await stopMonitor();
  await live.confirmCurrent();
  await live.stop();

  report.table(`Churn: ${figure(changes)} changes to ${figure(flags.clusterObjects)} ConfigMaps`, rows, {
    "until s": ({ endSeconds }) => endSeconds,
    "changes/s": ({ changesPerSecond }) => changesPerSecond,
    "memory MiB": ({ mib }) => mib,
    "log MiB": ({ logMiB }) => logMiB,
    ...RUN_COLUMNS,
  });
  const trend = reportMemory(report, memory);
  report.say(`Probes: ${probes.missed} of ${probes.asked} missed`);
  report.faults(rows);
  const series = [
    { name: "the process", points: memory.map(({ seconds, mib }) => ({ x: seconds, y: mib })) },
    { name: "snapshot's log", points: rows.map(({ endSeconds, logMiB }) => ({ x: endSeconds, y: logMiB })) },
  ];
  const chart = { title: "Memory under churn", x: { label: "seconds" }, y: { label: "resident MiB" }, series };
  report.save({ flags, changes, trend, probes, rows, memory }, chart);
}
