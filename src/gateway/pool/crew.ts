// Keeps the pool at strength. A stalled worker is not ended while its request can still be answered: a stand-in takes over
// its other work, so that a slow plugin is given its whole deadline and costs its neighbours next to nothing.
import type { Transferable } from "node:worker_threads";
import { Piscina } from "piscina";
import { faultVerdict } from "../../admission/verdict.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import { BACKGROUND } from "./activity.ts";
import type { Entry, Ledger } from "./ledger.ts";
import type { AnswerBatch, WorkerMessage } from "./protocol.ts";
import { NO_PLUGIN } from "./shared-queue.ts";
import { Thread } from "./thread.ts";

export const LOOK_MS = 25;

const looks = (ms: number) => ms / LOOK_MS;

const STALLED_IN_PLUGIN = looks(100);
/** Parsing a large review or replaying a large list is slow too, and a stand-in would do no better. */
const STALLED_ELSEWHERE = looks(1000);
/** A worker is ended once it has been stuck this long on a request that is over, or the longer time on no request. */
const HOPELESS = looks(1000);
const HOPELESS_IN_BACKGROUND = looks(30_000);
const STAND_IN_LINGERS = looks(60_000);
const RESTART_PAUSE = looks(1000);

export const MAX_STAND_INS = 3;

export type ReplacementCause = "stuck" | "exit" | "memory";

export interface CrewOptions {
  readonly filename: string;
  readonly workers: number;
  readonly heapMiB: number;
  readonly pluginNames: readonly string[];
  readonly log: Logger;
  /** What a worker needs to build its judge. An id is reused only after `onEnded`. */
  readonly setUp: (id: number) => { setup: unknown; transferList: Transferable[] };
  readonly onEnded: (id: number) => void;
  readonly onReplaced: (cause: ReplacementCause, plugin: string | undefined) => void;
}

const isStalled = ({ stuckLooks, activity }: Thread) =>
  stuckLooks >= (activity.task.plugin === NO_PLUGIN ? STALLED_ELSEWHERE : STALLED_IN_PLUGIN);

const isFit = (thread: Thread) =>
  (thread.stage === "starting" || thread.stage === "serving") && !thread.bloated && !isStalled(thread);

export class Crew {
  /** Why the last worker failed to start, until one succeeds. */
  startFault: string | undefined;
  /** Workers that can take a request now. */
  available = 0;
  readonly #threads = new Set<Thread>();
  readonly #piscina: Piscina;
  readonly #ledger: Ledger;
  readonly #options: CrewOptions;
  readonly #onAnswers: (batch: AnswerBatch) => void;
  #looksSinceStall = Infinity;
  #pausedLooks = 0;
  #closed = false;

  constructor(ledger: Ledger, options: CrewOptions, onAnswers: (batch: AnswerBatch) => void) {
    this.#ledger = ledger;
    this.#options = options;
    this.#onAnswers = onAnswers;
    this.#piscina = new Piscina({
      filename: options.filename,
      minThreads: 0,
      maxThreads: options.workers + MAX_STAND_INS,
      // With atomics on, an idle worker blocks its event loop.
      atomics: "disabled",
      recordTiming: false,
      // A small young generation stays in the processor's cache. The stack is sized for objects at the nesting limit.
      resourceLimits: { maxOldGenerationSizeMb: options.heapMiB, maxYoungGenerationSizeMb: 3, stackSizeMb: 16 },
    });
    this.#piscina.on("error", (error) => options.log.error({ cause: messageOf(error) }, "an idle worker failed"));
    this.#fill();
  }

  /** Workers that have started, stalled ones included. */
  get serving(): number {
    return [...this.#threads].filter(({ stage }) => stage === "serving").length;
  }

  /** Call it every `LOOK_MS`. */
  look(): void {
    this.#looksSinceStall++;
    this.#pausedLooks--;
    for (const thread of this.#threads) {
      thread.look();
      if (isStalled(thread)) this.#relieve(thread);
      else if (thread.stage === "retired" && this.#ledger.claimedBy(thread.id).length === 0) thread.stop();
    }
    this.#fill();
    this.#retireSurplus();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#piscina.destroy();
  }

  #running({ activity: { task } }: Thread): Entry | undefined {
    return this.#ledger.find(task.slot, task.generation);
  }

  #relieve(thread: Thread): void {
    this.#looksSinceStall = 0;
    const running = this.#running(thread);
    for (const entry of this.#ledger.claimedBy(thread.id)) if (entry !== running) this.#ledger.requeue(entry);
    const limit = thread.activity.task.slot === BACKGROUND ? HOPELESS_IN_BACKGROUND : HOPELESS;
    if (!running && thread.stuckLooks >= limit) thread.stop();
  }

  #fill(): void {
    const { workers } = this.#options;
    const threads = [...this.#threads];
    const fit = threads.filter(isFit);
    this.available = fit.filter(({ stage }) => stage === "serving").length;
    if (this.#closed || this.#pausedLooks > 0) return;
    for (let count = fit.length; count < workers && this.#threads.size < workers + MAX_STAND_INS; count++)
      this.#start();
    // Every stand-in has stalled too and others are waiting, so the longest stall is cut short.
    if (this.#threads.size === threads.length && threads.every(isStalled) && this.#ledger.oldestQueued()) {
      threads.sort((left, right) => right.stuckLooks - left.stuckLooks)[0]?.stop();
    }
  }

  #retireSurplus(): void {
    const serving = [...this.#threads].filter(({ stage }) => stage === "serving");
    const bloated = serving.find((thread) => thread.bloated);
    if (bloated && this.available > 0) bloated.retire();
    else if (this.available > this.#options.workers && this.#looksSinceStall > STAND_IN_LINGERS)
      serving.findLast(isFit)?.retire();
  }

  #start(): void {
    const taken = new Set([...this.#threads].map(({ id }) => id));
    let id = 1;
    while (taken.has(id)) id++;
    const thread = new Thread(this.#piscina, {
      id,
      queue: this.#ledger.memory,
      maxExternalBytes: this.#options.heapMiB * 2 ** 20,
      ...this.#options.setUp(id),
      onMessage: (from, message) => this.#hear(from, message),
      onEnd: (ended, cause) => this.#bury(ended, cause),
    });
    this.#threads.add(thread);
  }

  #hear(thread: Thread, message: WorkerMessage): void {
    if (Array.isArray(message)) return this.#onAnswers(message);
    if (message.type === "log") return this.#options.log[message.line.level](message.line.fields, message.line.message);
    if (message.type === "bloated") thread.bloated = true;
    else thread.stage = message.type === "ready" ? "serving" : "retired";
    if (message.type === "ready") this.startFault = undefined;
  }

  #bury(thread: Thread, error: unknown): void {
    const { log, onEnded } = this.#options;
    this.#threads.delete(thread);
    onEnded(thread.id);
    if (this.#closed) return;
    if (thread.stage === "starting") {
      this.startFault = messageOf(error);
      this.#pausedLooks = RESTART_PAUSE;
      log.error({ cause: this.startFault }, "a worker could not start");
    } else if (!(thread.stage === "retired" && thread.wasStopped && !isStalled(thread))) {
      const outOfMemory = (error as NodeJS.ErrnoException | undefined)?.code === "ERR_WORKER_OUT_OF_MEMORY";
      this.#settle(thread, thread.wasStopped ? "stuck" : outOfMemory ? "memory" : "exit");
    } else if (thread.bloated) {
      this.#reportReplacement("memory", undefined);
    }
    this.#fill();
  }

  /** Refuses the request that was running, and runs the worker's others again. */
  #settle(thread: Thread, cause: ReplacementCause): void {
    const ledger = this.#ledger;
    const running = this.#running(thread);
    const plugin = this.#options.pluginNames[thread.activity.task.plugin];
    const what = {
      stuck: "kept its worker from all other reviews",
      exit: "ended its worker",
      memory: "ran out of memory",
    }[cause];
    for (const entry of ledger.claimedBy(thread.id)) {
      // Outside a plugin, the request may only have been the last straw for a heap that something else had filled.
      const guilty = entry === running && (plugin !== undefined || entry.crashes++ > 0);
      if (guilty) ledger.refuse(entry, faultVerdict(cause === "stuck" ? "timeout" : "error", plugin, what));
      else if (!ledger.requeue(entry))
        ledger.refuse(entry, faultVerdict("error", undefined, "lost the worker after a write"));
    }
    this.#reportReplacement(cause, plugin);
  }

  #reportReplacement(cause: ReplacementCause, plugin: string | undefined): void {
    this.#options.log.error({ cause, plugin }, "replacing a worker");
    this.#options.onReplaced(cause, plugin);
  }
}
