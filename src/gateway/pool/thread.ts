import { MessageChannel, receiveMessageOnPort, type MessagePort, type Transferable } from "node:worker_threads";
import type { Piscina } from "piscina";
import { Activity, IDLE } from "./activity.ts";
import type { FrontMessage, WorkerMessage, WorkerTask } from "./protocol.ts";

export interface ThreadOptions<Setup> extends Omit<WorkerTask<Setup>, "port" | "activity"> {
  readonly transferList: Transferable[];
  readonly onMessage: (thread: Thread, message: WorkerMessage) => void;
  /** Every message that the thread sent has been delivered by then. */
  readonly onEnd: (thread: Thread, cause: unknown) => void;
}

/** The front's handle on one worker: a Piscina task that lasts as long as its thread. */
export class Thread {
  readonly id: number;
  readonly activity = new Activity();
  stage: "starting" | "serving" | "retiring" | "retired" = "starting";
  /** It has asked to be replaced. */
  bloated = false;
  /** Looks in a row at which it was still on the same piece of work. Looks, not time: the whole process can be paused. */
  stuckLooks = 0;
  readonly #port: MessagePort;
  readonly #abort = new AbortController();
  #beat = 0;

  constructor(piscina: Piscina, { transferList, onMessage, onEnd, ...task }: ThreadOptions<unknown>) {
    const { port1, port2 } = new MessageChannel();
    this.id = task.id;
    this.#port = port1.on("message", (message: WorkerMessage) => onMessage(this, message));
    const ended = (cause: unknown) => {
      for (let left = receiveMessageOnPort(port1); left; left = receiveMessageOnPort(port1)) {
        onMessage(this, left.message as WorkerMessage);
      }
      port1.close();
      onEnd(this, cause);
    };
    piscina
      .run({ ...task, port: port2, activity: this.activity.buffer } satisfies WorkerTask<unknown>, {
        signal: this.#abort.signal,
        transferList: [port2, ...transferList] as never,
      })
      .then(ended, ended);
  }

  get wasStopped(): boolean {
    return this.#abort.signal.aborted;
  }

  look(): void {
    const { beat, task } = this.activity;
    this.stuckLooks = this.stage !== "starting" && beat === this.#beat && task.slot !== IDLE ? this.stuckLooks + 1 : 0;
    this.#beat = beat;
  }

  retire(): void {
    this.stage = "retiring";
    this.#port.postMessage({ type: "retire" } satisfies FrontMessage);
  }

  /** Piscina ends the thread of a task that is aborted. */
  stop(): void {
    this.#abort.abort();
  }
}
