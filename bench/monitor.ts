// Watches a gateway as the kubelet and Prometheus would, while something else loads it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Gateway } from "./servers/gateway.ts";
import { Durations } from "./statistics.ts";
import { residentMiB } from "./usage.ts";

const PROBED_PATHS = ["/livez", "/readyz", "/metrics"];

/** Returns the way to end it, which gives what was seen. */
export function monitor(gateway: Gateway, intervalMs: number) {
  const startMs = performance.now();
  const memory: { seconds: number; mib: number }[] = [];
  const probes = { asked: 0, missed: 0 };
  const latency = new Durations();
  let isRunning = true;

  async function probe(path: string): Promise<void> {
    const askedMs = performance.now();
    probes.asked++;
    await gateway.probe(path).catch(() => probes.missed++);
    latency.record(performance.now() - askedMs);
  }

  async function watch(): Promise<void> {
    while (isRunning) {
      memory.push({ seconds: (performance.now() - startMs) / 1000, mib: residentMiB(gateway.pid) });
      await Promise.all([sleep(intervalMs), ...PROBED_PATHS.map(probe)]);
    }
  }

  const watching = watch();
  return async () => {
    isRunning = false;
    await watching;
    return { memory, probes: { ...probes, slowestMs: latency.percentileMs(100) } };
  };
}
