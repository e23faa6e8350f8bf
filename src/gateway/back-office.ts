// All that lies behind the front: the watcher, the pool, and the plans that they are run by.
import { dirname } from "node:path";
import type { Registry } from "prom-client";
import { createLogger, type Logger } from "../base/log.ts";
import type { Config } from "../plan/config/schema.ts";
import { registerRecordingMetrics } from "../recording/metrics.ts";
import type { Layout } from "../registration/layout.ts";
import { registerPolicyMetrics } from "../telemetry/policy-metrics.ts";
import type { ReviewMetrics } from "../telemetry/review-metrics.ts";
import { createTally, TIME_CELLS } from "../telemetry/worker-tally.ts";
import { Background } from "./background/handle.ts";
import type { ControlPlane } from "./control-plane.ts";
import { DecisionLog } from "./decisions/log.ts";
import type { Backend } from "./front/front.ts";
import { createTargets } from "./front/target.ts";
import { Objects } from "./objects/objects.ts";
import { Standings } from "./objects/standings.ts";
import { Plans, type Revision } from "./plans.ts";
import { workerIdsFor } from "./pool/crew.ts";
import { MAIN_LANE } from "./pool/lanes.ts";
import { Pool } from "./pool/pool.ts";
import { Recording } from "./recording.ts";
import type { Routing } from "./routing.ts";
import type { ServeFlags } from "./settings.ts";
import type { Watcher } from "./watcher/handle.ts";

export interface BackOfficeOptions {
  readonly flags: ServeFlags;
  readonly config: Config;
  readonly watcher: Watcher;
  readonly routing: Routing;
  readonly registry: Registry;
  readonly metrics: ReviewMetrics;
  readonly log: Logger;
  readonly control: Pick<ControlPlane, "ownNamespace" | "registeredVersion">;
  /** New reviews must go to this backend from now on. */
  readonly onEnacted: (revision: Revision, backend: Backend, layout: Layout, isReload: boolean) => void;
}

export class BackOffice {
  readonly watcher: Watcher;
  readonly pool: Pool;
  readonly plans: Plans;
  readonly objects: Objects;
  readonly background: Background;
  readonly decisions: DecisionLog;
  readonly #recording: Recording;
  readonly #workers: number;

  constructor({ flags, config, watcher, routing, registry, metrics, log, control, onEnacted }: BackOfficeOptions) {
    const { workers } = flags;
    const { logLevel, limits } = config;
    const shared = { snapshot: watcher.memory, logLevel };
    const connect = () => watcher.connect();
    const waits = createTally(TIME_CELLS, workerIdsFor(workers));
    const decisions = (this.decisions = new DecisionLog(
      createLogger(logLevel === "silent" ? logLevel : "info"),
      registry,
    ));
    const pool = new Pool({
      decisions,
      workers,
      workplace: { ...shared, workers, waits, isLive: flags.state === undefined },
      maxBytes: limits.maxQueuedMiB * 2 ** 20,
      connect,
      log,
      metrics,
      onReplaced: (cause, plugin = "") => metrics.replacements.inc({ cause, plugin }),
    });
    registerPolicyMetrics(registry, () => pool.seats.inForce, waits);
    this.#workers = workers;
    this.watcher = watcher;
    this.pool = pool;
    this.background = new Background({ ...shared, connect, log, registry });
    this.#recording = new Recording(pool.crew, dirname(flags.config), registerRecordingMetrics(registry), log);
    this.#recording.follow(config);
    const objects = (this.objects = new Objects({
      source: { state: flags.state, kubeconfig: flags.kubeconfig },
      ownNamespace: () => control.ownNamespace(),
      plans: () => this.plans,
      log,
    }));
    const holds = (stamp: string) => objects.stamps.holds(stamp);
    this.plans = new Plans({
      objects,
      pool,
      watcher,
      routing,
      onEnacted: (revision, table, isReload) => {
        const hasWriters = revision.plan.policies.some(({ writes }) => writes.length > 0);
        decisions.follow(revision.config.decisionLog);
        standings.follow(revision.plan);
        this.#recording.follow(revision.config);
        this.background.follow(revision.plan, revision.config.limits.workerHeapMiB, revision.config);
        onEnacted(revision, { pool, hasWriters, holds, targetOf: createTargets(table) }, table.layout, isReload);
      },
      onForgotten: (names) => metrics.forget(names),
    });
    const standings = new Standings({
      objects,
      plans: this.plans,
      registeredVersion: () => control.registeredVersion(),
      troubles: () => this.background.troubles,
      registry,
      log,
    });
  }

  /** What keeps the replica from judging. A kind that cannot be read fails only the policies that need it. */
  unready(): string[] {
    const { watcher } = this;
    const { crew } = this.pool;
    const serving = crew.in(MAIN_LANE).filter(({ stage }) => stage === "serving").length;
    const isStarting = !this.plans.inForce;
    // Later, a worker that is being replaced only delays a review; an unready replica would push its faults onto the next.
    const lacksWorkers = isStarting || (serving === 0 && crew.startFault !== undefined);
    const cause = crew.startFault ? `: ${crew.startFault}` : "";
    return [
      ...(lacksWorkers ? [`workers: ${serving} of ${this.#workers} have started${cause}`] : []),
      ...[...watcher.unready(), ...(isStarting ? watcher.faults() : [])].map((it) => `snapshot: ${it}`),
      ...this.objects.unready().map((it) => `policy objects: ${it}`),
    ];
  }

  async close(): Promise<void> {
    await Promise.all([this.background.close(), this.#recording.close(), this.objects.close()]);
    await Promise.all([this.pool.close(), this.watcher.close()]);
  }
}
