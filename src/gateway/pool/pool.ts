import { overloadAnswer, OUTCOMES, type Outcome } from "../../admission/answers.ts";
import { timeoutVerdict } from "../../admission/verdict.ts";
import { nowMs } from "../../base/clock.ts";
import { Crew, LOOK_MS, type CrewOptions } from "./crew.ts";
import { Ledger, type Caller } from "./ledger.ts";
import { ANSWER_FIELDS, type AnswerBatch } from "./protocol.ts";
import { Shedder } from "./shedder.ts";

/** A further worker is woken for each of these in a batch: waking one costs about as much as a small review. */
const REQUESTS_PER_WAKE = 4;
const FULL_BATCH = 8;

const TOO_SLOW = overloadAnswer("its queue is longer than it can work off in limits.maxQueueWaitMs");

export interface PoolOptions extends CrewOptions {
  readonly maxRequests: number;
  readonly maxBytes: number;
  readonly maxWaitMs: number;
  readonly onBatch: (size: number) => void;
  readonly onTimeout: (plugin: string | undefined) => void;
}

/** Takes raw bodies and answers each exactly once: with a worker's verdict, or with a refusal by its deadline. */
export class Pool {
  readonly crew: Crew;
  readonly ledger: Ledger;
  readonly #options: PoolOptions;
  readonly #watchdog: NodeJS.Timeout;
  #staged = 0;
  #stagedLastTurn = 0;
  readonly #shedder: Shedder;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#shedder = new Shedder(options.maxWaitMs);
    this.ledger = new Ledger(options.maxRequests, options.maxBytes);
    this.crew = new Crew(this.ledger, options, (batch) => this.#deliver(batch));
    this.#watchdog = setInterval(() => this.#look(), LOOK_MS);
  }

  submit(caller: Caller, route: number, chunks: readonly Buffer[], length: number): void {
    const isExcess = this.#shedder.isOverloaded && this.ledger.queue.waiting >= this.#shedder.allowance;
    const refusal = isExcess ? TOO_SLOW : this.ledger.add(caller, route, chunks, length, nowMs());
    if (refusal) caller.respond(refusal);
    else if (this.#staged++ === 0) setImmediate(this.#publish);
  }

  async close(): Promise<void> {
    clearInterval(this.#watchdog);
    for (const entry of this.ledger.all()) this.ledger.refuse(entry, timeoutVerdict(undefined));
    await this.crew.close();
  }

  /** A batch ends with the first turn of the event loop that adds nothing to it, so a lone request waits for no timer. */
  readonly #publish = () => {
    if (this.#staged > this.#stagedLastTurn && this.#staged < FULL_BATCH) {
      this.#stagedLastTurn = this.#staged;
      setImmediate(this.#publish);
      return;
    }
    this.ledger.queue.publish(Math.ceil(this.#staged / REQUESTS_PER_WAKE));
    this.#options.onBatch(this.#staged);
    this.#staged = this.#stagedLastTurn = 0;
  };

  #deliver(batch: AnswerBatch): void {
    this.#shedder.served(batch.length / ANSWER_FIELDS);
    for (let at = 0; at < batch.length; at += ANSWER_FIELDS) {
      const entry = this.ledger.find(batch[at] as number, batch[at + 1] as number);
      if (!entry) continue;
      const outcome = OUTCOMES[batch[at + 2] as number] as Outcome;
      this.ledger.answer(entry, { outcome, status: batch[at + 3] as number, body: batch[at + 4] as string });
    }
  }

  #look(): void {
    const { ledger, crew } = this;
    const now = nowMs();
    for (const entry of ledger.all()) {
      if (entry.caller.isGone) {
        ledger.abandon(entry);
      } else if (entry.deadlineMs <= now) {
        const plugin = this.#options.pluginNames[ledger.queue.notes(entry.slot).plugin];
        ledger.refuse(entry, timeoutVerdict(plugin));
        this.#options.onTimeout(plugin);
      }
    }
    crew.look();
    // Publishes what the crew has queued again, then wakes any worker that sleeps while another is slow.
    ledger.queue.publish(0);
    const oldest = ledger.oldestQueued();
    if (oldest) ledger.queue.publish(Infinity);
    this.#shedder.look(now, oldest?.queuedMs, crew.available < this.#options.workers);
  }
}
