// Decides when the main lane's requests are shown to the workers, and whether the front waits for their answers.
import { nowMs } from "../../base/clock.ts";
import { MAIN_LANE } from "./lanes.ts";
import type { Entry, Ledger } from "./ledger.ts";
import type { AnswerBatch } from "./answer-batch.ts";
import { SLEEP_MS } from "./protocol.ts";

/** A further worker is woken for each of these in a batch: waking one costs about as much as a small review. */
const REQUESTS_PER_WAKE = 4;
const FULL_BATCH = 8;
/** A review that follows another this closely, on another connection, is likely to have company. */
const COMPANY_MS = 1;
/** A longer wait holds up newcomers, so the front then does without waiting for this many times as long. */
const [LONG_WAIT_MS, PENALTY] = [1, 20];

export class Dispatcher {
  lastMs = 0;
  #lastConnection: object | undefined;
  #staged = 0;
  #stagedLastTurn = 0;
  #waitsAgainMs = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly onBatch: (size: number) => void,
    private readonly onAnswers: (batch: AnswerBatch) => void,
  ) {}

  add({ caller: { connection }, queuedMs }: Entry): void {
    // kube-apiserver takes the connection that it used last, unless that one is busy.
    const isUnhurried = connection === this.#lastConnection || queuedMs - this.lastMs > COMPANY_MS;
    this.#lastConnection = connection;
    this.lastMs = queuedMs;
    if (isUnhurried && this.ledger.size === 1) this.#publish(1);
    else if (this.#staged++ === 0) setImmediate(this.#endTurn);
  }

  /** A batch ends with the first turn of the event loop that adds nothing to it, so no request waits for a timer. */
  readonly #endTurn = () => {
    const size = this.#staged;
    if (size > this.#stagedLastTurn && size < FULL_BATCH) {
      this.#stagedLastTurn = size;
      setImmediate(this.#endTurn);
      return;
    }
    this.#staged = this.#stagedLastTurn = 0;
    this.#publish(size);
  };

  /** With no more under way than one worker's share, the front has nothing better to do than wait. */
  #publish(size: number): void {
    const { queue } = this.ledger;
    const areFew = this.ledger.size <= REQUESTS_PER_WAKE;
    const waits = areFew && this.lastMs >= this.#waitsAgainMs && queue.hatch.open();
    queue.ring(MAIN_LANE).publish(Math.ceil(size / REQUESTS_PER_WAKE));
    this.onBatch(size);
    if (!waits) return;
    const answers = queue.hatch.wait(SLEEP_MS);
    const waitedMs = nowMs() - this.lastMs;
    if (waitedMs > LONG_WAIT_MS) this.#waitsAgainMs = this.lastMs + Math.min(waitedMs, SLEEP_MS) * PENALTY;
    if (answers) this.onAnswers(answers);
  }
}
