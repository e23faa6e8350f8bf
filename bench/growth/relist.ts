// Makes a gateway list its ConfigMaps again, and learns from the API server's audit log when it did.
import { readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { PAGE_SIZE } from "../../src/cluster/list.ts";
import type { Finding } from "../generator/case.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { Tally } from "../generator/tally.ts";
import { scratchFolder } from "../servers/gateway.ts";
import { namespaceOf } from "../workloads/pod-policy.ts";
import { type Live, until } from "./live.ts";

const MAX_SECONDS = 600;
/** After the last page has left the API server, the gateway still has to swap the list in. */
const SWAP_MS = 250;

interface AuditEvent {
  requestURI: string;
  requestReceivedTimestamp: string;
  stageTimestamp: string;
}

export function auditOfLists() {
  const { scratch, write } = scratchFolder();
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  const rules = [{ level: "Metadata", users: ["admin"], verbs: ["list"], resources: [{ resources: ["configmaps"] }] }];
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", omitStages: ["RequestReceived"], rules };
  const log = write("audit.log", "");
  function pagesSince(epochMs: number) {
    const events = readFileSync(log, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line) as AuditEvent);
    return events
      .filter(({ requestURI }) => requestURI.includes(`limit=${PAGE_SIZE}`))
      .map((page) => ({ fromMs: Date.parse(page.requestReceivedTimestamp), toMs: Date.parse(page.stageTimestamp) }))
      .filter(({ fromMs }) => fromMs >= epochMs);
  }
  return { flags: [`--audit-policy-file=${write("policy.json", policy)}`, `--audit-log-path=${log}`], pagesSince };
}

/** A restarted API server has no history from before its start, so a watch that is behind gets 410 and must list. */
export async function duringRelist(live: Live, audit: ReturnType<typeof auditOfLists>, rate: number) {
  const { cluster, client, gateway } = live;
  const pageCount = Math.ceil((await gateway.metrics())("sluice_snapshot_objects") / PAGE_SIZE);
  const calls: { finding: Finding; dueEpochMs: number; latencyMs: number }[] = [];
  const [done, sinceMs] = [new AbortController(), Date.now()];

  async function relist(): Promise<void> {
    // This write is of another kind, so it leaves the watch one revision behind.
    await cluster.request("POST", "/api/v1/namespaces", namespaceOf("one-revision-more"));
    await cluster.restartApiserver();
    await until("the gateway to list again", () => audit.pagesSince(sinceMs).length >= pageCount);
    await sleep(2 * SWAP_MS);
  }

  const [whole] = await Promise.all([
    runAtRate(client, [{ rate, seconds: MAX_SECONDS }], {
      label: "waiting for the relist",
      signal: done.signal,
      observe: (finding, _, latencyMs) => calls.push({ finding, dueEpochMs: Date.now() - latencyMs, latencyMs }),
    }),
    relist().finally(() => done.abort()),
  ]);
  const pages = audit.pagesSince(sinceMs);
  const [fromMs, toMs] = [pages[0]!.fromMs, pages.at(-1)!.toMs + SWAP_MS];
  const tally = new Tally();
  for (const { finding, dueEpochMs, latencyMs } of calls)
    if (dueEpochMs >= fromMs && dueEpochMs <= toMs) tally.add(finding, latencyMs);
  return { whole, listing: { ...tally.totals(), seconds: (toMs - fromMs) / 1000 } };
}
