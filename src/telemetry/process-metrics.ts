import { readdir } from "node:fs/promises";
import { collectDefaultMetrics, Gauge, type Registry } from "prom-client";

/** Each of these walks every connection on the front's thread, which then answers nothing for milliseconds. */
const WALKS = ["handles", "handles_total", "resources", "resources_total"].map(
  (name) => `sluice_nodejs_active_${name}`,
);
const OPEN_FILES = "sluice_process_open_fds";

/** prom-client's own metrics, less what would make a scrape stall the front. */
export function registerProcessMetrics(registry: Registry): void {
  collectDefaultMetrics({ register: registry, prefix: "sluice_", eventLoopMonitoringPrecision: 50 });
  for (const name of WALKS) registry.removeSingleMetric(name);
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
