// Changes the mode, then the config, of the very plugin that reads the objects, under steady reviews.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../generator/client.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { met, type Report } from "../report/report.ts";
import { figure } from "../report/table.ts";
import { tryCases } from "../servers/peers.ts";
import { benchPlugin } from "../workloads/pod-policy.ts";
import { podNaming, settingsCases } from "../workloads/settings.ts";
import type { GrowthFlags } from "./flags.ts";
import { startLive, until } from "./live.ts";
import { auditOfLists } from "./relist.ts";

const TARGET_MS = 1000;
const MAX_SECONDS = 600;
const REST_MS = 2000;

/** Each turns the verdict on a pod whose settings are missing. */
const EDITS = [
  { name: "mode: warn", entry: { mode: "warn" }, admits: true },
  { name: "mode: enforce", entry: {}, admits: false },
  { name: "config", entry: { config: { optional: true } }, admits: true },
  { name: "config, back", entry: {}, admits: false },
];

export async function growReload(report: Report, flags: GrowthFlags): Promise<void> {
  const audit = auditOfLists();
  const live = await startLive(flags.reloadObjects, audit.flags);
  const { gateway } = live;
  const target = gateway.target("/validate");
  const client = new Client(
    target,
    settingsCases(flags.reloadObjects).filter(({ allowed }) => allowed),
  );
  const [done, sinceMs] = [new AbortController(), Date.now()];
  const load = runAtRate(client, [{ rate: flags.rate, seconds: MAX_SECONDS }], {
    label: "reloading",
    signal: done.signal,
  });

  const rows = [];
  for (const { name, entry, admits } of EDITS) {
    await sleep(REST_MS);
    const editedMs = Date.now();
    writeFileSync(gateway.configFile, JSON.stringify({ version: 1, plugins: [benchPlugin("settings", entry)] }));
    await until(name, async () => (await tryCases(target, [podNaming("missing", admits)])).right > 0);
    const seenMs = Date.now();
    const noticed = [...gateway.log().matchAll(/"time":"([^"]+)","msg":"reloading the config"/g)].at(-1);
    rows.push({ name, sinceEditMs: seenMs - editedMs, sinceNoticedMs: seenMs - Date.parse(noticed?.[1] ?? "") });
  }
  await sleep(REST_MS);
  done.abort();
  const run = await load;
  await live.confirmCurrent();
  const lists = audit.pagesSince(sinceMs).length;
  client.close();
  await live.stop();

  report.table(
    `Reloads with ${figure(flags.reloadObjects)} ConfigMaps held, at ${figure(flags.rate)} reviews/s`,
    rows,
    {
      "change of": ({ name }) => name,
      "ms from the edit": ({ sinceEditMs }) => sinceEditMs,
      "ms from being noticed": ({ sinceNoticedMs }) => sinceNoticedMs,
    },
  );
  const lost = run.calls - run.right;
  const holds = lists === 0 && lost === 0 && rows.every(({ sinceNoticedMs }) => sinceNoticedMs <= TARGET_MS);
  report.say(
    `${lists} list calls, and ${lost} of ${figure(run.calls)} reviews lost. None, none and ${TARGET_MS} ms: ${met(holds)}`,
  );
  report.faults([run]);
  report.save({ flags, rows, lists, run });
}
