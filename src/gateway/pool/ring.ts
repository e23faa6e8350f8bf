/** An entry outlives its request until a worker skips it, so a ring is larger than the slots. */
const RING_SIZE = 1 << 16;
const HEAD = 0;
/** On a cache line of its own. */
const TAIL = 16;
const ENTRIES = 32;

export const createRingMemory = () => new SharedArrayBuffer((ENTRIES + RING_SIZE) * 4);

/** The order in which one lane's slots wait. The front alone pushes; anyone moves the head. */
export class Ring {
  readonly #words: Int32Array;
  #pushed = 0;

  constructor(memory: SharedArrayBuffer) {
    this.#words = new Int32Array(memory);
  }

  get head(): number {
    return Atomics.load(this.#words, HEAD);
  }

  /** The end of what is published. */
  get tail(): number {
    return Atomics.load(this.#words, TAIL);
  }

  /** Requests that no worker has claimed, with those that have left the queue but are not yet skipped. */
  get waiting(): number {
    return (this.#pushed - this.head) | 0;
  }

  /** Half of the ring is kept for requests that have to run again. */
  get isFull(): boolean {
    return this.waiting >= RING_SIZE / 2;
  }

  slotAt(position: number): number {
    return this.#words[ENTRIES + (position & (RING_SIZE - 1))] as number;
  }

  advance(head: number): void {
    Atomics.compareExchange(this.#words, HEAD, head, (head + 1) | 0);
  }

  push(slot: number): void {
    this.#words[ENTRIES + (this.#pushed & (RING_SIZE - 1))] = slot;
    this.#pushed = (this.#pushed + 1) | 0;
  }

  /** Shows the workers all that is pushed, and wakes as many of them as asked. */
  publish(workers: number): void {
    Atomics.store(this.#words, TAIL, this.#pushed);
    this.wake(workers);
  }

  wake(workers = Infinity): void {
    Atomics.notify(this.#words, TAIL, workers);
  }

  /** Blocks the thread. False if the time is over first. */
  waitFor(tail: number, ms: number): boolean {
    return Atomics.wait(this.#words, TAIL, tail, ms) !== "timed-out";
  }

  /** Resolves once the tail has left this position, or on a wake-up. */
  async moved(tail: number): Promise<void> {
    await Atomics.waitAsync(this.#words, TAIL, tail).value;
  }
}
