import { EventEmitter } from "node:events";
import { resolve as resolvePath } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MessageChannel, Worker } from "node:worker_threads";
import { nowMs } from "../base/clock.ts";
import { InputError } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import type { LoadedConfig } from "../plan/config/load.ts";
import type { Counts } from "../recording/channel.ts";
import { Recorder } from "../recording/recorder.ts";
import type { SourceFlags } from "../services/open-source.ts";
import { createSnapshotMemory, releaseReader, setAbandoned, type SnapshotMemory } from "../snapshot/memory.ts";
import type { ReviewMetrics } from "../telemetry/review-metrics.ts";
import type { Backend } from "./front/front.ts";
import { createTargets } from "./front/target.ts";
import { MAX_STAND_INS } from "./pool/crew.ts";
import { Pool } from "./pool/pool.ts";
import type { ChainOutline, FromWatcher, ToWatcher, WatcherReport, WatcherSetup } from "./watcher/thread.ts";
import type { WorkerSetup } from "./worker/judge.ts";

const MIB = 2 ** 20;
const LOAD_SECONDS = 120;
/** A shorter silence may only be a busy machine, which is no reason for a restart. */
const MIN_SILENCE_SECONDS = 30;

const threadFile = (name: string) => new URL(`../../workers/${name}.js`, import.meta.url);

export interface EngineOptions extends LoadedConfig {
  readonly source: SourceFlags;
  readonly workers: number;
  readonly log: Logger;
  readonly reviewMetrics: ReviewMetrics;
  readonly recordingCounts: Counts;
  /** Paths in the config are relative to it. */
  readonly configFolder: string;
}

interface EngineEvents {
  report: [];
}

function outlineFrom(watcher: Worker): Promise<ChainOutline> {
  return new Promise((resolve, reject) => {
    setTimeout(
      () => reject(new InputError(`the plugins did not load in ${LOAD_SECONDS} s`)),
      LOAD_SECONDS * 1000,
    ).unref();
    watcher
      .once("error", reject)
      .once("exit", () => reject(new InputError("a plugin's module ended its thread while it was loaded")));
    watcher.on("message", (message: FromWatcher) => {
      if (message.type === "started") resolve(message.outline);
      if (message.type === "failed") reject(new InputError(message.message));
    });
  });
}

function startRecorder({ config, configFolder, recordingCounts, log }: EngineOptions): Recorder | undefined {
  const { directory, sampleRatio, maxMiB, maxQueuedMiB } = config.recording;
  if (directory === undefined || sampleRatio === 0) return undefined;
  const options = {
    directory: resolvePath(configFolder, directory),
    sampleRatio,
    maxBytes: maxMiB * MIB,
    maxQueuedBytes: maxQueuedMiB * MIB,
    counts: recordingCounts.buffer,
    logLevel: config.logLevel,
  };
  return new Recorder(options, log);
}

/** One config, running: its watcher, its snapshot and its pool. */
export class Engine extends EventEmitter<EngineEvents> implements Backend {
  readonly pool: Pool;
  readonly targetOf: Backend["targetOf"];
  readonly outline: ChainOutline;
  report: WatcherReport | undefined;
  /** Set once the watcher has ended or fallen silent, which only a restart mends. */
  fault: string | undefined;
  readonly #options: EngineOptions;
  readonly #watcher: Worker;
  readonly #recorder: Recorder | undefined;
  readonly #snapshot: SnapshotMemory;
  readonly #silence: NodeJS.Timeout;
  #hasStarted = false;

  /** Resolves once the plugins have loaded; workers and snapshot follow. A bad plugin or state is an `InputError`. */
  static async start(options: EngineOptions): Promise<Engine> {
    const { config, spec, source } = options;
    const snapshot = createSnapshotMemory(config.snapshot.maxMiB * MIB);
    const workerData: WatcherSetup = {
      spec,
      source,
      snapshot,
      maxStaleSeconds: config.snapshot.maxStaleSeconds,
      logLevel: config.logLevel,
    };
    const watcher = new Worker(threadFile("watcher"), {
      workerData,
      resourceLimits: { maxYoungGenerationSizeMb: 12, stackSizeMb: 16 },
    });
    let early: WatcherReport | undefined;
    watcher.on("message", (message: FromWatcher) => message.type === "report" && (early = message.report));
    try {
      const engine = new Engine(options, watcher, snapshot, await outlineFrom(watcher));
      engine.report = early;
      return engine;
    } catch (error) {
      await watcher.terminate();
      throw error;
    }
  }

  private constructor(options: EngineOptions, watcher: Worker, snapshot: SnapshotMemory, outline: ChainOutline) {
    super();
    const { config, spec, workers, log, reviewMetrics } = options;
    const { limits } = config;
    const askApiServer = options.source.state === undefined && spec.authorization === "api-server";
    this.#options = options;
    this.#watcher = watcher;
    this.#recorder = startRecorder(options);
    this.#snapshot = snapshot;
    this.outline = outline;
    this.targetOf = createTargets(outline.routes);

    this.#silence = setTimeout(
      () => this.#fail("the watcher has fallen silent"),
      Math.max(config.snapshot.maxStaleSeconds, MIN_SILENCE_SECONDS) * 1000,
    ).unref();

    watcher.on("error", (error: Error) => this.#fail(`the watcher failed with ${error.name}`));
    watcher.on("exit", () => this.#fail("the watcher has ended"));
    watcher.on("message", (message: FromWatcher) => {
      if (message.type !== "report") return;
      this.report = message.report;
      this.#silence.refresh();
      this.emit("report");
    });

    this.pool = new Pool({
      filename: threadFile("review").href,
      workers,
      heapMiB: limits.workerHeapMiB,
      maxRequests: limits.maxQueuedRequests,
      maxBytes: limits.maxQueuedMiB * MIB,
      maxWaitMs: limits.maxQueueWaitMs,
      pluginNames: outline.plugins.map(({ name }) => name),
      log,
      setUp: (id) => {
        const { port1, port2 } = new MessageChannel();
        watcher.postMessage({ type: "serve", port: port1 } satisfies ToWatcher, [port1]);
        const recording = this.#recorder?.connect(id);
        return {
          setup: {
            spec,
            fingerprint: outline.fingerprint,
            snapshot,
            askApiServer,
            clusterPort: port2,
            recording,
          } satisfies WorkerSetup,
          transferList: recording ? [port2, recording.port] : [port2],
        };
      },
      onEnded: (id) => releaseReader(snapshot, id),
      onBatch: (size) => reviewMetrics.batched(size),
      onTimeout: (plugin = "") => reviewMetrics.timeouts.inc({ plugin }),
      onReplaced: (cause, plugin = "") => reviewMetrics.replacements.inc({ cause, plugin }),
    });
  }

  /** What keeps a review from being judged now. */
  unready(): string[] {
    const { serving, startFault } = this.pool.crew;
    const { workers } = this.#options;
    this.#hasStarted ||= serving >= workers;
    // Later, a worker that is being replaced only delays a review; an unready replica would push its faults onto the next.
    const noWorkers = !this.#hasStarted || (serving === 0 && startFault !== undefined);
    return [
      ...(noWorkers ? [`workers: ${serving} of ${workers} have started${startFault ? `: ${startFault}` : ""}`] : []),
      ...(this.fault ? [this.fault] : this.report ? this.report.faults : ["not started"]).map(
        (it) => `snapshot: ${it}`,
      ),
    ];
  }

  /** Waiting will not make it ready. */
  get isBlocked(): boolean {
    const refused = this.report?.snapshot.tables.some(({ status }) => status === "forbidden" || status === "full");
    return Boolean(refused || this.fault || this.pool.crew.startFault);
  }

  setLeading(leading: boolean): void {
    this.#watcher.postMessage({ type: "lead", leading } satisfies ToWatcher);
  }

  /** Waits up to the time for the reviews that the pool holds, then ends every thread. */
  async close(drainMs: number): Promise<void> {
    this.setLeading(false);
    for (const untilMs = nowMs() + drainMs; this.pool.ledger.size > 0 && nowMs() < untilMs;) await sleep(10);
    await this.#recorder?.close();
    clearTimeout(this.#silence);
    this.#watcher.removeAllListeners("exit");
    await Promise.all([this.pool.close(), this.#watcher.terminate()]);
  }

  /** With no one to keep it current, the snapshot must stop giving answers. */
  #fail(fault: string): void {
    if (this.fault) return;
    this.fault = fault;
    this.#options.log.error(fault);
    setAbandoned(this.#snapshot, true);
  }
}
