import { setTimeout as sleep } from "node:timers/promises";
import { MessageChannel, Worker } from "node:worker_threads";
import { nowMs } from "../base/clock.ts";
import type { Logger } from "../base/log.ts";
import type { RecorderSetup, TapSetup, ToRecorder } from "./channel.ts";

const CLOSE_MS = 5000;

export interface RecorderOptions extends RecorderSetup, Pick<TapSetup, "sampleRatio" | "maxQueuedBytes"> {}

/** The front's handle on the recorder's thread. Should that thread end, the lanes fill and reviews are dropped. */
export class Recorder {
  readonly #thread: Worker;
  readonly #ended: Promise<unknown>;
  readonly #options: RecorderOptions;
  readonly #queues = new Map<number, Int32Array>();

  constructor(options: RecorderOptions, log: Logger) {
    this.#options = options;
    this.#thread = new Worker(new URL("../../workers/recorder.js", import.meta.url), {
      workerData: options,
      resourceLimits: { maxYoungGenerationSizeMb: 6, stackSizeMb: 16 },
    });
    this.#thread.on("error", ({ name }: Error) =>
      log.error({ error: name }, "the recorder failed: nothing is recorded"),
    );
    this.#ended = new Promise((resolve) => this.#thread.once("exit", resolve));
  }

  /** A lane for the worker with this id. */
  connect(id: number): TapSetup {
    const { sampleRatio, maxQueuedBytes, counts } = this.#options;
    const { port1, port2 } = new MessageChannel();
    const queued = new Int32Array(new SharedArrayBuffer(4));
    this.#queues.set(id, queued);
    this.#thread.postMessage({ port: port1, queued } satisfies ToRecorder, [port1]);
    return { port: port2, queued, sampleRatio, maxQueuedBytes, counts };
  }

  /** Writes what is queued, for a few seconds at most. The workers must still be running. */
  async close(): Promise<void> {
    const isQueued = () => [...this.#queues.values()].some((queued) => Atomics.load(queued, 0) > 0);
    for (const untilMs = nowMs() + CLOSE_MS; isQueued() && nowMs() < untilMs;) await sleep(10);
    this.#thread.postMessage("close" satisfies ToRecorder);
    await Promise.race([this.#ended, sleep(CLOSE_MS, undefined, { ref: false })]);
    void this.#thread.terminate();
  }
}
