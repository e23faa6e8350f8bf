// The way back for a few reviews. The front sleeps here for a moment, and a worker passes their answers through shared
// memory: a message would have to be cloned, and wake the front's event loop.
import { ANSWER_FIELDS, type AnswerBatch } from "./answer-batch.ts";

const [SHUT, OPEN, FILLING, FILLED, LEFT] = [0, 1, 2, 3, 4];
/** Then a batch, with the end of each body in its place. */
const [STATE, FIELDS, BATCH] = [0, 1, 2];
const MAX_FIELDS = 32 * ANSWER_FIELDS;
const BODIES_AT = (BATCH + MAX_FIELDS) * Int32Array.BYTES_PER_ELEMENT;
const MAX_BODIES = 64 << 10;

const isBody = (field: number) => field % ANSWER_FIELDS === ANSWER_FIELDS - 1;

export const createHatchMemory = () => new SharedArrayBuffer(BODIES_AT + MAX_BODIES);

export class Hatch {
  readonly #words: Int32Array;
  readonly #bytes: Buffer;

  constructor(memory: SharedArrayBuffer) {
    this.#words = new Int32Array(memory);
    this.#bytes = Buffer.from(memory);
  }

  /** The front calls it before it publishes the requests. False while a worker that it left is still writing. */
  open(): boolean {
    return this.#moves(SHUT, OPEN);
  }

  /** `undefined` if the answers are to come as a message. */
  wait(ms: number): AnswerBatch | undefined {
    const words = this.#words;
    Atomics.wait(words, STATE, OPEN, ms);
    if (this.#moves(OPEN, SHUT) || this.#moves(FILLING, LEFT) || !this.#moves(FILLED, SHUT)) return undefined;
    const fields = words[FIELDS] as number;
    const bodies = this.#bytes.toString("latin1", BODIES_AT, BODIES_AT + (words[BATCH + fields - 1] as number));
    const batch: AnswerBatch = [];
    for (let at = 0, start = 0; at < fields; at++) {
      const value = words[BATCH + at] as number;
      batch.push(isBody(at) ? bodies.slice(start, (start = value)) : value);
    }
    return batch;
  }

  /** A worker's side. False if the batch must be sent as a message. */
  pass(batch: AnswerBatch): boolean {
    const words = this.#words;
    if (words[STATE] !== OPEN || batch.length > MAX_FIELDS) return false;
    let bodies = "";
    for (let at = ANSWER_FIELDS - 1; at < batch.length; at += ANSWER_FIELDS) bodies += batch[at] as string;
    if (bodies.length > MAX_BODIES || !this.#moves(OPEN, FILLING)) return false;
    for (let at = 0, end = 0; at < batch.length; at++)
      words[BATCH + at] = isBody(at) ? (end += (batch[at] as string).length) : (batch[at] as number);
    words[FIELDS] = batch.length;
    this.#bytes.write(bodies, BODIES_AT, "latin1");
    const isAwaited = this.#moves(FILLING, FILLED);
    if (isAwaited) Atomics.notify(words, STATE);
    else Atomics.store(words, STATE, SHUT);
    return isAwaited;
  }

  /** Nothing is to come through, so the front need wait no longer. */
  release(): void {
    if (this.#moves(OPEN, SHUT)) Atomics.notify(this.#words, STATE);
  }

  #moves(from: number, to: number): boolean {
    return Atomics.compareExchange(this.#words, STATE, from, to) === from;
  }
}
