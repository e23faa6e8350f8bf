// The pool's threads: starts them, briefs them on each plan, and buries them.
import { setTimeout as sleep } from "node:timers/promises";
import type { MessagePort } from "node:worker_threads";
import { Piscina } from "piscina";
import { messageOf } from "../../base/errors.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { releaseReader } from "../../snapshot/memory.ts";
import { THREAD_LIMITS } from "../held-memory.ts";
import { Blaming, type BlamingOptions } from "./blaming.ts";
import { LANES, MAIN_LANE } from "./lanes.ts";
import type { AnswerBatch } from "./answer-batch.ts";
import type { Briefing, Workplace } from "./protocol.ts";
import { MAX_STAND_INS, Staffing, type Demand } from "./staffing.ts";
import { looks, Thread } from "./thread.ts";

const RESTART_PAUSE = looks(1000);
const POLL_MS = 2;

/** Ids count from 1. Higher ones are those of the snapshot's other readers. */
export const workerIdsFor = (workers: number) => Math.min(512, (LANES.length + 1) * (workers + MAX_STAND_INS));

export interface CrewOptions extends BlamingOptions {
  readonly workers: number;
  readonly workplace: Workplace;
  readonly connect: () => MessagePort;
  readonly onAnswers: (batch: AnswerBatch) => void;
}

export class Crew {
  /** Why the last worker failed to start, until one succeeds. */
  startFault: string | undefined;
  readonly #threads = new Set<Thread>();
  readonly #piscina: Piscina;
  readonly #options: CrewOptions;
  readonly #blaming: Blaming;
  readonly #staffing: Staffing[];
  #inForce: Briefing | undefined;
  #coming: { briefing: Briefing; fault?: string } | undefined;
  #recorder: Recorder | undefined;
  #pausedLooks = 0;
  #closed = false;

  constructor(options: CrewOptions) {
    const { workers, log } = options;
    this.#options = options;
    this.#blaming = new Blaming(options);
    this.#staffing = LANES.map((lane) => new Staffing(lane, workers));
    this.#piscina = new Piscina({
      filename: new URL("../../../workers/review.js", import.meta.url).href,
      minThreads: 0,
      maxThreads: workerIdsFor(workers),
      // With atomics on, an idle worker blocks its event loop.
      atomics: "disabled",
      recordTiming: false,
      // A smaller young generation is scavenged too often, and a larger one leaves the processor's cache.
      resourceLimits: { ...THREAD_LIMITS, maxYoungGenerationSizeMb: 12 },
    });
    this.#piscina.on("error", (error) => log.error({ cause: messageOf(error) }, "an idle worker failed"));
    for (let count = 0; count < workers; count++) this.#start(MAIN_LANE);
  }

  /** No thread is coming, going or stuck. */
  get isSettled(): boolean {
    const isAtEase = (thread: Thread) => thread.isFit && thread.isAvailable && thread.stuckLooks === 0;
    return !this.#coming && this.in(MAIN_LANE).length >= this.#options.workers && [...this.#threads].every(isAtEase);
  }

  in(lane: number): Thread[] {
    return [...this.#threads].filter((thread) => thread.lane === lane);
  }

  /** Workers of the lane that can take a request now. */
  available(lane: number): number {
    return this.in(lane).filter(({ isAvailable }) => isAvailable).length;
  }

  /** Resolves once the crew can judge by the plan. Only new workers can load code in place of what they have. */
  async prepare(briefing: Briefing, needsNewWorkers: boolean, signal: AbortSignal): Promise<void> {
    const coming: { briefing: Briefing; fault?: string } = (this.#coming = { briefing });
    for (const thread of this.#threads) {
      thread.isOutdated ||= needsNewWorkers;
      if (!thread.isOutdated) this.#brief(thread, briefing);
    }
    const isPrepared = (thread: Thread) => thread.version === briefing.plan.version;
    const isReady = () =>
      this.in(MAIN_LANE).filter((it) => it.isAvailable && isPrepared(it)).length >= this.#options.workers &&
      [...this.#threads].every((it) => !it.isAvailable || it.isOutdated || isPrepared(it));
    try {
      while (!isReady()) {
        if (coming.fault && this.#inForce) throw new Error(coming.fault);
        await sleep(POLL_MS, undefined, { signal });
      }
    } catch (error) {
      this.#coming = undefined;
      throw error;
    }
  }

  /** The plan that was prepared is now in force. */
  enact(): void {
    this.#inForce = this.#coming?.briefing;
    this.#coming = undefined;
    this.#blaming.heapMiB = this.#inForce?.heapMiB ?? Infinity;
    for (const thread of this.#threads) {
      if (thread.isOutdated && thread.stage === "serving") thread.retire();
      else if (thread.isOutdated && thread.stage === "starting") thread.stop();
    }
  }

  record(recorder: Recorder | undefined): void {
    this.#recorder = recorder;
    for (const thread of this.#threads) this.#connectRecorder(thread);
  }

  /** Call it every `LOOK_MS`, unless it is settled. */
  look(demandOn: (lane: number) => Demand): void {
    this.#pausedLooks--;
    for (const thread of this.#threads) {
      thread.look();
      if (thread.isStalled) this.#blaming.stalled(thread);
      else if (thread.stage === "retired" && this.#options.ledger.claimedBy(thread.id).length === 0) thread.stop();
    }
    for (const staffing of this.#staffing) {
      const wanted = staffing.adjust(this.in(staffing.lane), demandOn(staffing.lane));
      for (let count = 0; count < wanted && this.#pausedLooks <= 0; count++) this.#start(staffing.lane);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#piscina.destroy();
  }

  #start(lane: number): void {
    const { workers, workplace, connect, onAnswers } = this.#options;
    const taken = new Set([...this.#threads].map(({ id }) => id));
    let id = 1;
    while (taken.has(id)) id++;
    if (id >= workerIdsFor(workers)) return;
    const thread: Thread = new Thread(this.#piscina, {
      id,
      lane,
      workplace,
      cluster: connect(),
      onAnswers,
      bloated: (bytes, suspect) => this.#blaming.bloated(thread, bytes, suspect),
      costly: (seat) => this.#blaming.costly(thread, seat),
      onEnd: (cause) => this.#bury(thread, cause),
    });
    this.#threads.add(thread);
    if (this.#recorder) this.#connectRecorder(thread);
    for (const briefing of [this.#inForce, this.#coming?.briefing]) if (briefing) this.#brief(thread, briefing);
  }

  #connectRecorder(thread: Thread): void {
    if (!this.#recorder) return thread.tell((worker) => worker.record());
    const { port, ...setup } = this.#recorder.connect(thread.id);
    thread.tell((worker) => worker.record(port, setup));
  }

  #brief(thread: Thread, briefing: Briefing): void {
    thread.tell(async (worker) => {
      const fault = await worker.prepare(thread.retelling.shorten(briefing));
      if (fault === undefined) {
        thread.version = Math.max(thread.version, briefing.plan.version);
        if (thread.stage === "starting") [thread.stage, this.startFault] = ["serving", undefined];
      } else if (briefing === this.#inForce || !this.#inForce) {
        this.#failStart(fault);
        thread.stop();
      } else if (briefing === this.#coming?.briefing) {
        this.#coming.fault = fault;
      }
    });
  }

  #failStart(cause: string): void {
    this.startFault = cause;
    this.#pausedLooks = RESTART_PAUSE;
    if (this.#coming) this.#coming.fault = cause;
    this.#options.log.error({ cause }, "a worker could not start");
  }

  #bury(thread: Thread, error: unknown): void {
    const { workplace, ledger } = this.#options;
    this.#threads.delete(thread);
    releaseReader(workplace.snapshot, thread.id);
    if (this.#closed) return;
    if (thread.stage === "starting" && !thread.wasStopped) this.#failStart(messageOf(error));
    else if (thread.fault || !thread.wasStopped || ledger.claimedBy(thread.id).length > 0) this.#blaming.ended(thread);
  }
}
