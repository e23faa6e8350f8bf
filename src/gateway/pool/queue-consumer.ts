import {
  DEADLINE,
  double,
  generationOf,
  LENGTH,
  MAX_UID_LENGTH,
  OFFSET,
  POLICY,
  QUEUED,
  QUEUED_AT,
  ROUTE,
  RUNNING,
  SharedQueue,
  type QueueMemory,
  SLOT_BYTES,
  stageOf,
  STATE,
  UID_AT,
  UID_LENGTH,
  VERSION,
  word,
  WORKER_SHIFT,
  WROTE,
} from "./shared-queue.ts";

/** A worker's hold on one request. It lapses as soon as the front answers the request or takes it back. */
export interface Claim {
  readonly slot: number;
  readonly generation: number;
  readonly route: number;
  readonly deadlineMs: number;
  readonly queuedMs: number;
  /** One character for each byte. */
  readonly body: string;
}

const isRunOf = (state: number, generation: number) => generationOf(state) === generation && stageOf(state) >= RUNNING;

/** A worker's end. */
export class QueueConsumer extends SharedQueue {
  #emptyAt = 0;

  constructor(
    memory: QueueMemory,
    readonly worker: number,
    public lane: number,
  ) {
    super(memory);
  }

  get planVersion(): number {
    return Atomics.load(this.plan, 0);
  }

  /** Published in this worker's lane, and not yet claimed. */
  get waiting(): number {
    const { tail, head } = this.ring(this.lane);
    return (tail - head) | 0;
  }

  async planChanged(from: number): Promise<void> {
    await Atomics.waitAsync(this.plan, 0, from).value;
  }

  /** Also ends this worker's wait in its old lane. */
  moveTo(lane: number): void {
    this.ring(this.lane).wake();
    this.lane = lane;
  }

  /** `undefined` once the queue is empty. */
  claim(): Claim | undefined {
    const { worker, lane } = this;
    const ring = this.ring(lane);
    for (;;) {
      const head = ring.head;
      this.#emptyAt = ring.tail;
      if (head === this.#emptyAt) return undefined;
      const slot = ring.slotAt(head);
      const state = this.stateOf(slot);
      // The slot is claimed before the head moves, so a worker that dies in between loses nothing.
      const won =
        this.isQueuedIn(lane, slot, state) &&
        this.exchange(slot, state, state - QUEUED + RUNNING + (worker << WORKER_SHIFT));
      ring.advance(head);
      const claim = won && this.#read(slot, generationOf(state));
      // Had the front freed the slot during the copy, the bytes could be another request's.
      if (claim && this.holds(claim)) return claim;
    }
  }

  /** Resolves when more is published than `claim` last saw. */
  published(): Promise<void> {
    return this.ring(this.lane).moved(this.#emptyAt);
  }

  /** The same without the event loop, for at most the time. */
  waitForMore(ms: number): boolean {
    return this.ring(this.lane).waitFor(this.#emptyAt, ms);
  }

  holds({ slot, generation }: Claim): boolean {
    return isRunOf(this.stateOf(slot), generation);
  }

  /** Once this has returned true, the request is never run again. */
  markWritten({ slot, generation }: Claim): boolean {
    const state = this.stateOf(slot);
    if (!isRunOf(state, generation)) return false;
    return this.exchange(slot, state, state | WROTE);
  }

  noteEnvelope(claim: Claim, version: number, uid: string): void {
    if (uid.length > MAX_UID_LENGTH || !this.holds(claim)) return;
    this.words[word(claim.slot, VERSION)] = version;
    Atomics.store(this.words, word(claim.slot, UID_LENGTH), this.bytes.write(uid, claim.slot * SLOT_BYTES + UID_AT));
  }

  /** An atomic read would cost a call for each policy, and could not keep the claim from lapsing before the write either. */
  notePolicy({ slot, generation }: Claim, policy: number): void {
    if (isRunOf(this.field(slot, STATE), generation)) this.words[word(slot, POLICY)] = policy;
  }

  #read(slot: number, generation: number): Claim {
    const offset = this.field(slot, OFFSET);
    return {
      slot,
      generation,
      route: this.field(slot, ROUTE),
      deadlineMs: this.doubles[double(slot, DEADLINE)] as number,
      queuedMs: this.doubles[double(slot, QUEUED_AT)] as number,
      body: this.bodies.toString("latin1", offset, offset + this.field(slot, LENGTH)),
    };
  }
}
