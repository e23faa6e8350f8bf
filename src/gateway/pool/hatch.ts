// A lone review's way back. The front sleeps here for a moment, and the worker passes the answer through shared memory:
// a message would have to be cloned, and wake the front's event loop.

/** The state is one of these, or one more than the slot that the front waits for. */
const [SHUT, FILLING, FILLED, LEFT] = [0, -1, -2, -3];
const [STATE, GENERATION, OUTCOME, STATUS, LENGTH, WORDS] = [0, 1, 2, 3, 4, 8];
const BODY_AT = WORDS * Int32Array.BYTES_PER_ELEMENT;
const MAX_BODY = 8192;

export const createHatchMemory = () => new SharedArrayBuffer(BODY_AT + MAX_BODY);

export class Hatch {
  readonly #words: Int32Array;
  readonly #bytes: Buffer;

  constructor(memory: SharedArrayBuffer) {
    this.#words = new Int32Array(memory);
    this.#bytes = Buffer.from(memory);
  }

  /** The front calls it before it publishes the request. False while a worker that it left is still writing. */
  open(slot: number): boolean {
    return this.#moves(SHUT, slot + 1);
  }

  /** A batch of the one answer, or `undefined` if that is to come as a message. */
  wait(slot: number, ms: number): (number | string)[] | undefined {
    const words = this.#words;
    Atomics.wait(words, STATE, slot + 1, ms);
    if (this.#moves(slot + 1, SHUT) || this.#moves(FILLING, LEFT) || !this.#moves(FILLED, SHUT)) return undefined;
    const body = this.#bytes.toString("latin1", BODY_AT, BODY_AT + (words[LENGTH] as number));
    return [slot, words[GENERATION] as number, words[OUTCOME] as number, words[STATUS] as number, body];
  }

  /** A worker's side. False if the answer must be sent as a message. */
  pass(slot: number, generation: number, outcome: number, status: number, body: string): boolean {
    const words = this.#words;
    if (body.length > MAX_BODY || !this.#moves(slot + 1, FILLING)) return false;
    words[GENERATION] = generation;
    words[OUTCOME] = outcome;
    words[STATUS] = status;
    words[LENGTH] = this.#bytes.write(body, BODY_AT, "latin1");
    const isAwaited = this.#moves(FILLING, FILLED);
    if (isAwaited) Atomics.notify(words, STATE);
    else Atomics.store(words, STATE, SHUT);
    return isAwaited;
  }

  /** Word of this slot has gone as a message, so the front need wait no longer. */
  release(slot: number): void {
    if (this.#moves(slot + 1, SHUT)) Atomics.notify(this.#words, STATE);
  }

  #moves(from: number, to: number): boolean {
    return Atomics.compareExchange(this.#words, STATE, from, to) === from;
  }
}
