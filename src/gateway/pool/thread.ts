import { MessageChannel, receiveMessageOnPort, type MessagePort } from "node:worker_threads";
import type { Piscina } from "piscina";
import { connectCalls, type Remote } from "../../base/calls.ts";
import { Activity, IDLE } from "./activity.ts";
import type { AnswerBatch } from "./answer-batch.ts";
import type { FrontCalls, WorkerCalls, WorkerTask, Workplace } from "./protocol.ts";
import { Retelling } from "./retelling.ts";
import type { Misdeed } from "./seats.ts";
import { NO_POLICY } from "./shared-queue.ts";

export const LOOK_MS = 25;

/** Stalls are counted in looks, not in time: the whole process can be paused. */
export const looks = (ms: number) => ms / LOOK_MS;

const STALLED_IN_POLICY = looks(100);
/** Parsing a large review is slow too, and a stand-in would do no better. */
const STALLED_ELSEWHERE = looks(1000);

export interface ThreadOptions extends FrontCalls {
  readonly id: number;
  readonly lane: number;
  readonly workplace: Workplace;
  readonly cluster: MessagePort;
  readonly onAnswers: (batch: AnswerBatch) => void;
  /** Every answer that the thread sent has been delivered by then. */
  readonly onEnd: (cause: unknown) => void;
}

/** The front's handle on one worker: a Piscina task that lasts as long as its thread. */
export class Thread {
  readonly id: number;
  readonly activity = new Activity();
  readonly worker: Remote<WorkerCalls>;
  readonly retelling = new Retelling();
  lane: number;
  stage: "starting" | "serving" | "retiring" | "retired" = "starting";
  /** The newest plan that it can judge by. */
  version = 0;
  /** It has loaded code that has since changed, and serves only until its successor does. */
  isOutdated = false;
  /** What it is being replaced for, and the seat of the policy at fault. */
  fault: { cause: Misdeed; policy: number } | undefined;
  /** Looks in a row at which it was still on the same piece of work. */
  stuckLooks = 0;
  readonly #abort = new AbortController();
  #beat = 0;
  #residentAtStall = 0;

  constructor(piscina: Piscina, { id, lane, workplace, cluster, onAnswers, onEnd, ...front }: ThreadOptions) {
    const [answers, control] = [new MessageChannel(), new MessageChannel()];
    this.id = id;
    this.lane = lane;
    this.worker = connectCalls<WorkerCalls>(control.port1, front);
    const port = answers.port1.on("message", onAnswers);
    const ended = (cause: unknown) => {
      for (let left = receiveMessageOnPort(port); left; left = receiveMessageOnPort(port))
        onAnswers(left.message as AnswerBatch);
      port.close();
      control.port1.close();
      onEnd(cause);
    };
    const ports = { answers: answers.port2, control: control.port2, cluster };
    piscina
      .run({ ...workplace, ...ports, id, lane, activity: this.activity.buffer } satisfies WorkerTask, {
        signal: this.#abort.signal,
        transferList: Object.values(ports) as never,
      })
      .then(ended, ended);
  }

  get wasStopped(): boolean {
    return this.#abort.signal.aborted;
  }

  get isStalled(): boolean {
    return this.stuckLooks >= (this.activity.task.policy === NO_POLICY ? STALLED_ELSEWHERE : STALLED_IN_POLICY);
  }

  /** It can take a request now. */
  get isAvailable(): boolean {
    return this.stage === "serving" && !this.isStalled;
  }

  /** It counts towards its lane's strength. */
  get isFit(): boolean {
    return (this.stage === "starting" || this.isAvailable) && !this.isOutdated && !this.fault;
  }

  /** A thread that is stuck cannot be asked what it holds, so the process's growth meanwhile is laid to it. */
  get grownBytes(): number {
    return this.stuckLooks > 0 ? process.memoryUsage.rss() - this.#residentAtStall : 0;
  }

  look(): void {
    const { beat, task } = this.activity;
    this.stuckLooks = this.stage !== "starting" && beat === this.#beat && task.slot !== IDLE ? this.stuckLooks + 1 : 0;
    this.#beat = beat;
    if (this.stuckLooks === 1) this.#residentAtStall = process.memoryUsage.rss();
  }

  /** A call that the worker may never answer, as it can end at any time. */
  tell(call: (worker: Remote<WorkerCalls>) => Promise<unknown>): void {
    call(this.worker).catch(() => undefined);
  }

  moveTo(lane: number): void {
    this.lane = lane;
    this.tell((worker) => worker.moveTo(lane));
  }

  retire(): void {
    this.stage = "retiring";
    this.tell((worker) => worker.retire().then(() => (this.stage = "retired")));
  }

  /** Piscina ends the thread of a task that is aborted. Without a cause, nothing was wrong with it. */
  stop(cause?: Misdeed): void {
    if (cause) this.fault ??= { cause, policy: this.activity.task.policy };
    this.#abort.abort();
  }
}
