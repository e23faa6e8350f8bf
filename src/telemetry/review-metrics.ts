import { Counter, type Registry } from "prom-client";
import { OUTCOMES, type Outcome } from "../admission/answers.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import { registerTallied } from "./tallied-metric.ts";
import { add, BATCH_BUCKETS, histogramCells, observe, SECONDS_BUCKETS } from "./tally.ts";

const phaseCells = () => ({
  outcomes: new Float64Array(OUTCOMES.length),
  time: new Float64Array(histogramCells(SECONDS_BUCKETS)),
  abandoned: new Float64Array(1),
});

/** What the front counts. It answers every review, so nothing that happens to a worker can lose a count. */
export class ReviewMetrics {
  readonly handshakeFailures: Counter;
  readonly evictedConnections: Counter;
  readonly timeouts: Counter<"plugin">;
  readonly replacements: Counter<"cause" | "plugin">;
  readonly #phases = { mutate: phaseCells(), validate: phaseCells() };
  readonly #batches = new Float64Array(histogramCells(BATCH_BUCKETS));

  constructor(registry: Registry) {
    const byPhase = (run: "time" | "abandoned") => () =>
      PHASES.map((phase) => ({ labels: { phase }, cells: this.#phases[phase][run] }));
    registerTallied(registry, { name: "sluice_reviews_total", help: "Reviews answered." }, () =>
      PHASES.flatMap((phase) =>
        OUTCOMES.map((verdict, at) => ({
          labels: { phase, verdict },
          cells: this.#phases[phase].outcomes.subarray(at),
        })),
      ),
    );
    registerTallied(
      registry,
      {
        name: "sluice_review_duration_seconds",
        help: "Time from a review's headers to its answer.",
        buckets: SECONDS_BUCKETS,
      },
      byPhase("time"),
    );
    registerTallied(
      registry,
      { name: "sluice_reviews_abandoned_total", help: "Reviews whose caller left before the answer." },
      byPhase("abandoned"),
    );
    registerTallied(
      registry,
      { name: "sluice_batch_size", help: "Reviews handed to the pool at once.", buckets: BATCH_BUCKETS },
      () => [{ labels: {}, cells: this.#batches }],
    );

    const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
      new Counter({ name, help, labelNames, registers: [registry] });
    this.handshakeFailures = counter(
      "sluice_tls_handshake_failures_total",
      "TLS handshakes that failed or were abandoned.",
    );
    this.evictedConnections = counter(
      "sluice_connections_evicted_total",
      "Connections closed to make room for others.",
    );
    this.timeouts = counter(
      "sluice_timeouts_total",
      "Reviews refused at their deadline, by the plugin that was running.",
      "plugin",
    );
    this.replacements = counter(
      "sluice_worker_replacements_total",
      "Workers replaced after a fault.",
      "cause",
      "plugin",
    );
  }

  answered(phase: Phase, outcome: Outcome, ms: number): void {
    const { outcomes, time } = phase === "mutate" ? this.#phases.mutate : this.#phases.validate;
    add(outcomes, OUTCOMES.indexOf(outcome));
    observe(time, 0, SECONDS_BUCKETS, ms / 1000);
  }

  abandoned(phase: Phase): void {
    add(this.#phases[phase].abandoned, 0);
  }

  /** Drops the series of policies that have left the plan. */
  forget(policies: readonly string[]): void {
    for (const plugin of policies) {
      this.timeouts.remove({ plugin });
      for (const cause of ["stuck", "exit", "memory"]) this.replacements.remove({ cause, plugin });
    }
  }

  batched(size: number): void {
    observe(this.#batches, 0, BATCH_BUCKETS, size);
  }
}
