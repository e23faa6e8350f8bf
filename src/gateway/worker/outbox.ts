import type { MessagePort } from "node:worker_threads";
import { OUTCOMES } from "../../admission/answers.ts";
import { HANDED_BACK, type AnswerBatch } from "../pool/protocol.ts";
import type { Job } from "./job.ts";
import type { Ruling } from "./judge.ts";

/** Gathers a worker's answers, since each message wakes the front. */
export class Outbox {
  #batch: AnswerBatch = [];

  constructor(private readonly port: MessagePort) {}

  add(job: Job, ruling: Ruling): void {
    if (job.answered) return;
    job.answered = true;
    const { slot, generation } = job.claim;
    if (typeof ruling === "number") this.#batch.push(slot, generation, HANDED_BACK, ruling, "");
    else this.#batch.push(slot, generation, OUTCOMES.indexOf(ruling.outcome), ruling.status, ruling.body);
  }

  /** For an answer that comes outside the worker's loop, which would flush it. */
  addLate(job: Job, ruling: Ruling): void {
    if (this.#batch.length === 0) process.nextTick(() => this.flush());
    this.add(job, ruling);
  }

  flush(): void {
    if (this.#batch.length > 0) this.port.postMessage(this.#batch);
    this.#batch = [];
  }
}
