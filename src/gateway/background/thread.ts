import { MessageChannel, Worker, type MessagePort } from "node:worker_threads";
import { connectCalls, type Remote } from "../../base/calls.ts";
import { messageOf } from "../../base/errors.ts";
import { pause } from "../../base/retry.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import { MAX_READERS, releaseReader } from "../../snapshot/memory.ts";
import { THREAD_LIMITS } from "../held-memory.ts";
import { type Assignment, type BackgroundSetup, type Fault, type FrontCalls, type ThreadCalls } from "./protocol.ts";

const FIRST_READER = 512;
const RETIRE_MS = 1000;

export interface ThreadOptions extends Pick<BackgroundSetup, "snapshot" | "beatMs" | "heapMiB" | "logLevel"> {
  /** A new port that serves `ClusterCalls`. */
  readonly connect: () => MessagePort;
  /** A thread whose event loop stands still for this long is ended. */
  readonly stuckMs: number;
}

export interface ThreadListener extends Omit<FrontCalls, "bloated"> {
  /** The thread is being ended, and is heard no more. */
  fault(fault: Fault, detail?: string): void;
}

const readersInUse = new Set<number>();

function freeReaderId(): number {
  for (let id = FIRST_READER; id < MAX_READERS; id++) if (!readersInUse.has(id)) return id;
  throw new Error(`at most ${MAX_READERS - FIRST_READER} plugins can have background work`);
}

/** The front's handle on one background thread. */
export class Thread {
  /** Looks in a row that found no new beat. Looks, not time: the whole process can be paused. */
  silentLooks = 0;
  /** What the process has gained since the thread last measured itself. */
  gainedMiB = 0;
  earlierGainMiB = 0;
  readonly #options: ThreadOptions;
  readonly #listener: ThreadListener;
  readonly #readerId = freeReaderId();
  readonly #beats = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #remote: Remote<ThreadCalls>;
  #seenBeats = 0;
  #isEnding = false;

  constructor(options: ThreadOptions, listener: ThreadListener) {
    this.#options = options;
    this.#listener = listener;
    const { snapshot, beatMs, heapMiB, logLevel } = options;
    const { port1, port2: front } = new MessageChannel();
    const [cluster, readerId] = [options.connect(), this.#readerId];
    this.#worker = new Worker(new URL("../../../workers/background.js", import.meta.url), {
      workerData: {
        snapshot,
        beatMs,
        heapMiB,
        logLevel,
        cluster,
        front,
        readerId,
        beats: this.#beats,
      } satisfies BackgroundSetup,
      transferList: [cluster, front],
      resourceLimits: { ...THREAD_LIMITS, maxYoungGenerationSizeMb: 12 },
    });
    readersInUse.add(readerId);
    this.#port = port1;
    this.#remote = connectCalls<ThreadCalls, FrontCalls>(port1, {
      progress: (progress) => listener.progress(progress),
      narrowed: (key, rules) => this.#isEnding || listener.narrowed(key, rules),
      bloated: () => this.fail("memory"),
    });
    this.#worker.on("error", (error) => this.fail("exit", messageOf(error)));
    this.#worker.once("exit", (code) => {
      this.fail("exit", `exit code ${code}`);
      releaseReader(snapshot, readerId);
      readersInUse.delete(readerId);
    });
  }

  get silentMs(): number {
    return this.silentLooks * Atomics.load(this.#options.beatMs, 0);
  }

  follow(policies: readonly PlannedPolicy[]): void {
    this.#remote.follow(policies).catch((error: unknown) => this.fail("exit", messageOf(error)));
  }

  work(assignment: Assignment): void {
    this.#remote.work(assignment).catch((error: unknown) => this.fail("exit", messageOf(error)));
  }

  /** To be called at the pace of the beats, with the change in the size of the process since the last call. */
  look(changeMiB: number): void {
    const beats = Atomics.load(this.#beats, 0);
    // No plugin runs before the first beat.
    const isSilent = beats > 0 && beats === this.#seenBeats;
    this.#seenBeats = beats;
    this.silentLooks = isSilent ? this.silentLooks + 1 : 0;
    this.earlierGainMiB = this.gainedMiB;
    this.gainedMiB = Math.max(0, (isSilent ? this.gainedMiB : 0) + changeMiB);
    if (this.silentMs >= this.#options.stuckMs) this.fail("stuck");
  }

  /** Gives the controllers a moment to see their signals abort, and the thread to hand in its counts. */
  async retire(): Promise<void> {
    if (this.#isEnding) return;
    this.#isEnding = true;
    const waiting = new AbortController();
    const patience = pause(RETIRE_MS, waiting.signal);
    await Promise.race([this.#remote.follow([]).catch(() => undefined), patience]);
    await Promise.race([this.#terminate(), patience]);
    waiting.abort();
  }

  fail(fault: Fault, detail?: string): void {
    if (this.#isEnding) return;
    this.#isEnding = true;
    void this.#terminate();
    this.#listener.fault(fault, detail);
  }

  /** A thread in a blocking system call ends only when that returns, and must hold back nothing until then. */
  #terminate(): Promise<unknown> {
    const ended = this.#worker.terminate();
    this.#worker.unref();
    this.#port.close();
    if (this.#worker.threadId !== -1) releaseReader(this.#options.snapshot, this.#readerId);
    return ended;
  }
}
