// A worker's side of the pool: claim, judge, answer.
import { setImmediate as nextTurn } from "node:timers/promises";
import { getHeapStatistics } from "node:v8";
import { OUTCOMES, type Answer } from "../../admission/answers.ts";
import { nowMs } from "../../base/clock.ts";
import { Activity, type Task } from "../pool/activity.ts";
import { type AnswerBatch, type WorkerMessage, type WorkerTask } from "../pool/protocol.ts";
import { QueueConsumer, type Claim } from "../pool/queue-consumer.ts";
import { NO_PLUGIN } from "../pool/shared-queue.ts";
import { Blame } from "./blame.ts";

/** Finished answers leave once the queue is empty, or after this much work: each message wakes the front. */
const FLUSH_MS = 0.6;
/** After this much, reviews that await something get their turn. */
const TURN_MS = 3;
const MEMORY_CHECK_MS = 1000;

export interface Ticket {
  readonly deadlineMs: number;
  enter(plugin: number): void;
  isWanted(): boolean;
  claimWrite(): boolean;
  readonly route: number;
  readonly body: string;
  readonly plugin: number;
  /** Lets the front refuse the request in its own name, should this worker never answer. */
  identify(version: number, uid: string): void;
}

export interface Judge {
  /** Never throws or rejects. */
  readonly judge: (ticket: Ticket, waitedMs: number) => Answer | Promise<Answer>;
  /** An error that no hook returned: from a timer, say. Returns the refusal, where it belongs to a request. */
  readonly stray: (error: unknown, ticket: Ticket | undefined) => Answer | undefined;
}

class Job implements Ticket, Task {
  readonly slot: number;
  readonly generation: number;
  readonly route: number;
  readonly body: string;
  readonly deadlineMs: number;
  plugin = NO_PLUGIN;
  answered = false;

  constructor(
    readonly claim: Claim,
    readonly queue: QueueConsumer,
    readonly blame: Blame<Job>,
  ) {
    this.slot = claim.slot;
    this.generation = claim.generation;
    this.route = claim.route;
    this.body = claim.body;
    this.deadlineMs = claim.deadlineMs;
  }

  identify(version: number, uid: string): void {
    this.queue.noteEnvelope(this.claim, version, uid);
  }

  enter(plugin: number): void {
    this.plugin = plugin;
    this.queue.notePlugin(this.claim, plugin);
    this.blame.turnTo(this);
  }

  isWanted(): boolean {
    return !this.answered && this.queue.holds(this.claim);
  }

  claimWrite(): boolean {
    return !this.answered && this.queue.markWritten(this.claim);
  }
}

/** Serves the queue until the front ends the thread. */
export async function serveQueue(task: WorkerTask<unknown>, { judge, stray }: Judge): Promise<never> {
  const queue = new QueueConsumer(task.queue);
  const blame = new Blame<Job>(new Activity(task.activity));
  const post = (message: WorkerMessage) => task.port.postMessage(message);
  let batch: AnswerBatch = [];
  let retiring = false;

  const add = (job: Job, { outcome, status, body }: Answer) => {
    if (!job.answered) batch.push(job.slot, job.generation, OUTCOMES.indexOf(outcome), status, body);
    job.answered = true;
  };
  const flush = () => {
    if (batch.length > 0) post(batch);
    batch = [];
  };
  const addLater = (job: Job, answer: Answer) => {
    if (batch.length === 0) process.nextTick(flush);
    add(job, answer);
  };
  const onStray = (error: unknown, job: Job | undefined) => {
    const answer = stray(error, job);
    if (job && answer) addLater(job, answer);
  };

  /** Returns false once the queue is empty. */
  function workOneTurn(): boolean {
    const startedMs = nowMs();
    for (let now = startedMs, flushedMs = now; now - startedMs < TURN_MS; now = nowMs()) {
      if (now - flushedMs >= FLUSH_MS) {
        flush();
        flushedMs = now;
      }
      const claim = queue.claim(task.id);
      if (!claim) return false;
      // The front answers it; running it would only take time from those that can still make it.
      if (claim.deadlineMs <= now) continue;
      const job = new Job(claim, queue, blame);
      blame.turnTo(job);
      const answer = judge(job, Math.max(0, now - claim.queuedMs));
      if (answer instanceof Promise) void answer.then((late) => addLater(job, late));
      else add(job, answer);
      blame.turnTo(undefined);
    }
    return true;
  }

  process.on("uncaughtException", (error) => onStray(error, blame.current));
  process.on("unhandledRejection", (error, promise) => onStray(error, blame.ownerOf(promise)));
  task.port.once("message", () => {
    retiring = true;
    post({ type: "retired" });
  });
  // The heap has its own limit, but buffers lie outside it.
  setInterval(
    () => getHeapStatistics().external_memory > task.maxExternalBytes && post({ type: "bloated" }),
    MEMORY_CHECK_MS,
  );
  post({ type: "ready" });

  for (let more = true; ; more = workOneTurn()) {
    flush();
    await (more ? nextTurn() : queue.published());
    if (retiring) return new Promise(() => undefined);
  }
}
