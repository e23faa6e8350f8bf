import type { MessagePort } from "node:worker_threads";
import { OUTCOMES, type Answer } from "../../admission/answers.ts";
import { DECISIONS, FALLBACK, HANDED_BACK, type AnswerBatch } from "../pool/answer-batch.ts";
import type { Claim } from "../pool/queue-consumer.ts";
import type { Hatch } from "../pool/hatch.ts";

/** A number is the seat of a policy that the review needs, and that runs in another lane. */
export type Ruling = Answer | number;

interface Job {
  readonly claim: Claim;
  answered: boolean;
}

/** Gathers a worker's answers, since each message wakes the front. */
export class Outbox {
  #batch: AnswerBatch = [];
  readonly #decisions: AnswerBatch = [];

  constructor(
    private readonly port: MessagePort,
    private readonly hatch: Hatch,
  ) {}

  add(job: Job, ruling: Ruling): void {
    if (job.answered) return;
    job.answered = true;
    const { slot, generation } = job.claim;
    if (this.#decisions.length > 0) this.#batch.push(...this.#decisions.splice(0));
    if (typeof ruling === "number") return void this.#batch.push(slot, generation, HANDED_BACK, ruling, "");
    this.#batch.push(slot, generation, OUTCOMES.indexOf(ruling.outcome), ruling.status, ruling.body);
  }

  /** It leaves at once, as the thread may not come back. */
  addFallback({ claim }: Job, { status, body }: Answer): void {
    this.#batch.push(claim.slot, claim.generation, FALLBACK, status, body);
    this.flush();
  }

  /** They leave with the answer, which must follow. */
  addDecisions({ claim }: Job, json: string): void {
    this.#decisions.push(claim.slot, claim.generation, DECISIONS, 0, json);
  }

  /** For an answer that comes outside the worker's loop, which would flush it. */
  addLate(job: Job, ruling: Ruling): void {
    if (this.#batch.length === 0) process.nextTick(() => this.flush());
    this.add(job, ruling);
  }

  flush(): void {
    if (this.#batch.length === 0) return;
    if (!this.hatch.pass(this.#batch)) {
      this.port.postMessage(this.#batch);
      this.hatch.release();
    }
    this.#batch = [];
  }
}
