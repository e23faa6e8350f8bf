// The front's handle on the thread that follows the cluster's policy objects.
import { MessageChannel, Worker } from "node:worker_threads";
import { connectCalls, type Remote } from "../../base/calls.ts";
import type { Logger } from "../../base/log.ts";
import { THREAD_LIMITS } from "../held-memory.ts";
import type { FrontCalls, ObjectsCalls, ObjectsSetup } from "./protocol.ts";

export class ObjectsThread {
  readonly remote: Remote<ObjectsCalls>;
  faults: readonly string[] = [];
  /** Why it has ended, which only a restart mends. */
  end: string | undefined;
  readonly #thread: Worker;

  constructor(setup: Omit<ObjectsSetup, "front">, changed: FrontCalls["changed"], log: Logger) {
    const { port1, port2: front } = new MessageChannel();
    const lose = (cause: string) => this.end ?? log.error((this.end = cause));
    this.#thread = new Worker(new URL("../../../workers/objects.js", import.meta.url), {
      workerData: { ...setup, front } satisfies ObjectsSetup,
      transferList: [front],
      resourceLimits: { ...THREAD_LIMITS, maxYoungGenerationSizeMb: 6 },
    })
      .on("error", (error: Error) => lose(`the thread for policy objects failed: ${error.message}`))
      .on("exit", () => lose("the thread for policy objects has ended"));
    this.remote = connectCalls<ObjectsCalls, FrontCalls>(port1, {
      changed: (batch) => (this.end ? undefined : changed(batch)),
      report: (faults) => void (this.faults = faults),
    });
  }

  /** A call that it may never answer, as it can be closed at any time. */
  tell(call: (remote: Remote<ObjectsCalls>) => Promise<unknown>): void {
    call(this.remote).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.end ??= "shutting down";
    await this.#thread.terminate();
  }
}
