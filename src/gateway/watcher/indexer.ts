// The watcher's handle on the thread that runs one plugin's index functions.
import { setTimeout as sleep } from "node:timers/promises";
import { MessageChannel, Worker } from "node:worker_threads";
import { connectCalls } from "../../base/calls.ts";
import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import type { PolicyCode } from "../../plan/spec.ts";
import type { Keys } from "../../snapshot/index-writer.ts";
import { THREAD_LIMITS } from "../held-memory.ts";
import type { IndexerCalls, IndexerSetup } from "./protocol.ts";

const LOOK_MS = 50;
/** For one object. It is counted in looks, since the whole process can be paused. */
const STALL_MS = 1000;
const LOAD_MS = 30_000;
/** Each fault holds up the kind for every plugin that reads it, so there is an end to them. */
const [MAX_FAULTS, FAULTS_WITHIN_MS] = [3, 60_000];

function startThread(code: PolicyCode) {
  const { port1, port2: watcher } = new MessageChannel();
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("../../../workers/indexer.js", import.meta.url), {
    workerData: { code, progress, watcher } satisfies IndexerSetup,
    transferList: [watcher],
    resourceLimits: { ...THREAD_LIMITS, maxYoungGenerationSizeMb: 3 },
  }).on("error", () => undefined);
  const remote = connectCalls<IndexerCalls>(port1, {});

  /** Rejects if the thread stands still for that long. */
  async function watched<T>(call: Promise<T>, patienceMs: number): Promise<T> {
    const done = new AbortController();
    const stall = async () => {
      for (let looks = 0, seen = 0; looks * LOOK_MS < patienceMs;) {
        await sleep(LOOK_MS, undefined, { signal: done.signal });
        const now = Atomics.load(progress, 0);
        [looks, seen] = [now === seen ? looks + 1 : 0, now];
      }
      throw new Error(`it did not return in ${patienceMs} ms`);
    };
    return Promise.race([call, stall()]).finally(() => done.abort());
  }
  return { worker, remote, progress, watched, loaded: watched(remote.loaded(), LOAD_MS) };
}

export class Indexer {
  heapMiB = Infinity;
  #thread: ReturnType<typeof startThread> | undefined;
  #faultsMs: number[] = [];
  /** Why it keys nothing any more. */
  #end: Error | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly code: PolicyCode,
    private readonly log: Logger,
  ) {}

  /** An object on which the function loops or ends its thread has a fault for its keys. */
  keysOf(id: string, jsons: readonly string[]): Promise<Keys[]> {
    const keys = this.#last.then(() => this.#keysOf(id, jsons));
    this.#last = keys.catch(() => undefined);
    return keys;
  }

  close(): void {
    this.#end ??= new Error("its plugin has left the plan");
    this.#stop();
  }

  async #keysOf(id: string, jsons: readonly string[]): Promise<Keys[]> {
    if (jsons.length === 0) return [];
    // No object is to blame for a thread that ended between two calls.
    if (this.#thread?.remote.$closed) this.#blame(id, "it ended its thread");
    if (this.#end) throw this.#end;
    const { remote, progress, watched, loaded } = (this.#thread ??= startThread(this.code));
    await loaded.catch((error: unknown) => {
      this.#stop();
      throw (this.#end ??= new Error(`its plugin cannot be loaded: ${messageOf(error)}`));
    });
    Atomics.store(progress, 0, 0);
    try {
      return await watched(remote.keysOf(id, jsons, this.heapMiB), STALL_MS);
    } catch (error) {
      const [at, fault] = [Atomics.load(progress, 0), remote.$closed ? "it ended its thread" : messageOf(error)];
      this.#blame(id, fault);
      const before = await this.#keysOf(id, jsons.slice(0, at));
      return at === jsons.length ? before : [...before, { fault }, ...(await this.#keysOf(id, jsons.slice(at + 1)))];
    }
  }

  #blame(index: string, cause: string): void {
    this.#stop();
    if (this.#end) return;
    this.log.error({ index, cause }, "a plugin's index function was stopped");
    this.#faultsMs = [...this.#faultsMs.filter((ms) => nowMs() - ms < FAULTS_WITHIN_MS), nowMs()];
    if (this.#faultsMs.length > MAX_FAULTS) this.#end = new Error(`its function keeps failing: ${cause}`);
  }

  #stop(): void {
    void this.#thread?.worker.terminate();
    this.#thread = undefined;
  }
}
