import {
  DEADLINE,
  double,
  GENERATION_SHIFT,
  generationOf,
  HEAD,
  LENGTH,
  MAX_WORKER_ID,
  nextState,
  NO_PLUGIN,
  OFFSET,
  PLUGIN,
  QUEUED,
  QUEUED_AT,
  RING,
  RING_SIZE,
  ROUTE,
  RUNNING,
  SharedQueue,
  SLOT_BYTES,
  stageOf,
  STATE,
  TAIL,
  UID_AT,
  UID_LENGTH,
  VERSION,
  word,
  WORKER_SHIFT,
} from "./shared-queue.ts";

export interface SlotContent {
  readonly offset: number;
  readonly length: number;
  readonly route: number;
  readonly deadlineMs: number;
  readonly queuedMs: number;
}

/** The front's end. */
export class QueueProducer extends SharedQueue {
  #tail = 0;

  /** Requests that no worker has claimed, with those that have left the queue but are not yet skipped. */
  get waiting(): number {
    return (this.#tail - Atomics.load(this.control, HEAD)) | 0;
  }

  /** Half of the ring is kept for requests that have to run again. */
  get isRingFull(): boolean {
    return this.waiting >= RING_SIZE / 2;
  }

  /** Returns the slot's generation. */
  stage(slot: number, { offset, length, route, deadlineMs, queuedMs }: SlotContent): number {
    const { words, doubles } = this;
    words[word(slot, OFFSET)] = offset;
    words[word(slot, LENGTH)] = length;
    words[word(slot, ROUTE)] = route;
    words[word(slot, PLUGIN)] = NO_PLUGIN;
    words[word(slot, UID_LENGTH)] = 0;
    doubles[double(slot, DEADLINE)] = deadlineMs;
    doubles[double(slot, QUEUED_AT)] = queuedMs;
    const state = nextState(this.stateOf(slot), QUEUED);
    Atomics.store(words, word(slot, STATE), state);
    this.#push(slot);
    return generationOf(state);
  }

  /** Shows the workers all that is staged, and wakes as many of them as asked. */
  publish(workers: number): void {
    Atomics.store(this.control, TAIL, this.#tail);
    Atomics.notify(this.control, TAIL, workers);
  }

  /** The slot that has waited longest, if any is still unclaimed. */
  oldestQueued(): number | undefined {
    for (let head = Atomics.load(this.control, HEAD); ; head = Atomics.load(this.control, HEAD)) {
      if (head === Atomics.load(this.control, TAIL)) return undefined;
      const slot = this.slotAt(head);
      if (stageOf(this.stateOf(slot)) === QUEUED) return slot;
      this.advanceHead(head);
    }
  }

  /** No worker can claim the slot or write on its behalf after this. */
  free(slot: number): void {
    Atomics.and(this.words, word(slot, STATE), -1 << GENERATION_SHIFT);
  }

  /** The worker that has claimed the slot. */
  workerOf(slot: number): number | undefined {
    const state = this.stateOf(slot);
    return stageOf(state) >= RUNNING ? (state >> WORKER_SHIFT) & MAX_WORKER_ID : undefined;
  }

  /** Takes a claimed slot back and queues it again, unless its review has written. Returns its new generation. */
  requeue(slot: number): number | undefined {
    const state = this.stateOf(slot);
    const queued = nextState(state, QUEUED);
    if (stageOf(state) !== RUNNING || !this.exchange(slot, state, queued)) return undefined;
    this.#push(slot);
    return generationOf(queued);
  }

  /** What a worker has noted of a request, so that the front can refuse it without parsing it. */
  notes(slot: number): { plugin: number; version: number; uid: string | undefined } {
    const length = Atomics.load(this.words, word(slot, UID_LENGTH));
    const start = slot * SLOT_BYTES + UID_AT;
    const uid = length > 0 ? this.bytes.toString("utf8", start, start + length) : undefined;
    return { plugin: this.field(slot, PLUGIN), version: this.field(slot, VERSION), uid };
  }

  #push(slot: number): void {
    this.control[RING + (this.#tail & (RING_SIZE - 1))] = slot;
    this.#tail = (this.#tail + 1) | 0;
  }
}
