import { readdir } from "node:fs/promises";
import { collectDefaultMetrics, Gauge, type Registry } from "prom-client";
import { logLines } from "../base/log-lines.ts";
import { registerTallied } from "./tallied-metric.ts";

/** Each of these walks every connection on the front's thread, which then answers nothing for milliseconds. */
const WALKS = ["handles", "handles_total", "resources", "resources_total"].map(
  (name) => `sluice_nodejs_active_${name}`,
);
/** A gauge named like a counter, which `promtool check metrics` refuses. It is the sum of `sluice_nodejs_active_requests`. */
const MISNAMED = "sluice_nodejs_active_requests_total";
const OPEN_FILES = "sluice_process_open_fds";

/** prom-client's own metrics, less what would make a scrape stall the front, and the log's. */
export function registerProcessMetrics(registry: Registry): void {
  collectDefaultMetrics({ register: registry, prefix: "sluice_", eventLoopMonitoringPrecision: 100 });
  for (const name of [...WALKS, MISNAMED]) registry.removeSingleMetric(name);
  registerTallied(
    registry,
    { name: "sluice_log_lines_dropped_total", help: "Log lines dropped because standard error did not take them." },
    () => [{ labels: {}, cells: Float64Array.of(logLines().dropped) }],
  );
  if (!registry.getSingleMetric(OPEN_FILES)) return;
  registry.removeSingleMetric(OPEN_FILES);
  new Gauge({
    name: OPEN_FILES,
    help: "Number of open file descriptors.",
    registers: [registry],
    async collect() {
      // One is the listing's own. With no descriptor left for it, the other metrics are wanted all the more.
      const names = await readdir("/proc/self/fd").catch(() => undefined);
      if (names) this.set(names.length - 1);
    },
  });
}
