import { Counter, type Registry } from "prom-client";
import { Counts, DROP_CAUSES, type Count } from "./channel.ts";

export function registerRecordingMetrics(registry: Registry): Counts {
  const counts = new Counts();

  /** With several counts, each is a `cause`. */
  function register(name: string, help: string, shown: readonly Count[]): void {
    const labelled = shown.length > 1;
    new Counter({
      name,
      help,
      labelNames: labelled ? ["cause"] : [],
      registers: [registry],
      collect() {
        this.reset();
        for (const count of shown) this.inc(labelled ? { cause: count } : {}, counts.get(count));
      },
    });
  }

  register("sluice_recording_reviews_total", "Reviews written to the recording.", ["reviews"]);
  register("sluice_recording_bytes_total", "Bytes written to the recording.", ["bytes"]);
  register("sluice_recording_dropped_total", "Reviews that were sampled but not recorded.", DROP_CAUSES);
  return counts;
}
