import type { Registry } from "prom-client";
import { registerTallied } from "../telemetry/tallied-metric.ts";
import { Counts, DROP_CAUSES, type Count } from "./channel.ts";

export function registerRecordingMetrics(registry: Registry): Counts {
  const counts = new Counts();
  const series = (count: Count, labels = {}) => ({ labels, cells: Float64Array.of(counts.get(count)) });
  registerTallied(
    registry,
    { name: "sluice_recording_reviews_total", help: "Reviews written to the recording." },
    () => [series("reviews")],
  );
  registerTallied(registry, { name: "sluice_recording_bytes_total", help: "Bytes written to the recording." }, () => [
    series("bytes"),
  ]);
  registerTallied(
    registry,
    { name: "sluice_recording_dropped_total", help: "Reviews that were sampled but not recorded." },
    () => DROP_CAUSES.map((cause) => series(cause, { cause })),
  );
  return counts;
}
