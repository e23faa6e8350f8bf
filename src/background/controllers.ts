import type { Link } from "../admission/supervisor.ts";
import { nowMs } from "../base/clock.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import type { ClusterContext } from "../sdk/context.ts";
import type { Controller } from "../sdk/controller.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";

/** Changes within this time share one pass. */
const POLL_MS = 100;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;

async function runController(
  link: Link,
  controller: Controller,
  reader: SnapshotReader,
  log: Logger,
  signal: AbortSignal,
) {
  const { cluster, derive, waitFor, discover, report, writers } = link.scope;
  const write = writers(() => {
    signal.throwIfAborted();
    return true;
  });
  const context: ClusterContext = { cluster, derive, waitFor, discover, report, write, signal };
  const reads = Object.values(link.plugin.reads ?? {});
  let changes = 0;
  const stops = reads.filter(({ watch }) => watch !== false).map((read) => reader.onChange(read, () => changes++));
  signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
  const version = () => changes;
  const reportFailure = failureReporter(log.child({ plugin: link.name }), "a controller failed, and will try again");

  for (let retryMs = FIRST_RETRY_MS; !signal.aborted;) {
    reader.catchUp();
    const seen = version();
    const startedMs = nowMs();
    try {
      await controller.reconcile(context, { name: "" });
      retryMs = FIRST_RETRY_MS;
      // A slow pass rests in proportion, since this thread also feeds the snapshot.
      await pause(Math.min(nowMs() - startedMs, LAST_RETRY_MS), signal);
      const dueMs = startedMs + (controller.intervalSeconds ?? 60) * 1000;
      do await pause(POLL_MS, signal);
      while (!signal.aborted && version() === seen && nowMs() < dueMs);
    } catch (error) {
      if (!signal.aborted) reportFailure(error);
      await pause(retryMs, signal);
      retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
    }
  }
}

/** Runs every plugin's controller until the signal aborts. The reader must be following the snapshot. */
export function startControllers(
  links: readonly Link[],
  reader: SnapshotReader,
  log: Logger,
  signal: AbortSignal,
): void {
  for (const link of links)
    if (link.plugin.controller) void runController(link, link.plugin.controller, reader, log, signal);
}
