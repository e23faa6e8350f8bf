import {
  DEADLINE,
  double,
  GENERATION_SHIFT,
  generationOf,
  LANE,
  LENGTH,
  MAX_WORKER_ID,
  nextState,
  NO_POLICY,
  OFFSET,
  POLICY,
  QUEUED,
  QUEUED_AT,
  ROUTE,
  RUNNING,
  SharedQueue,
  SLOT_BYTES,
  stageOf,
  STATE,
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
  readonly lane: number;
  readonly deadlineMs: number;
  readonly queuedMs: number;
}

/** The front's end. */
export class QueueProducer extends SharedQueue {
  enact(planVersion: number): void {
    Atomics.store(this.plan, 0, planVersion);
    Atomics.notify(this.plan, 0);
  }

  /** Returns the slot's generation. */
  stage(slot: number, { offset, length, route, lane, deadlineMs, queuedMs }: SlotContent): number {
    const { words, doubles } = this;
    words[word(slot, OFFSET)] = offset;
    words[word(slot, LENGTH)] = length;
    words[word(slot, ROUTE)] = route;
    words[word(slot, LANE)] = lane;
    words[word(slot, POLICY)] = NO_POLICY;
    words[word(slot, UID_LENGTH)] = 0;
    doubles[double(slot, DEADLINE)] = deadlineMs;
    doubles[double(slot, QUEUED_AT)] = queuedMs;
    const state = nextState(this.stateOf(slot), QUEUED);
    Atomics.store(words, word(slot, STATE), state);
    this.ring(lane).push(slot);
    return generationOf(state);
  }

  /** The slot that has waited longest in the lane, if any is still unclaimed. */
  oldestQueued(lane: number): number | undefined {
    const ring = this.ring(lane);
    for (let { head } = ring; head !== ring.tail; head = ring.head) {
      const slot = ring.slotAt(head);
      if (this.isQueuedIn(lane, slot, this.stateOf(slot))) return slot;
      ring.advance(head);
    }
    return undefined;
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
  requeue(slot: number, lane: number): number | undefined {
    const state = this.stateOf(slot);
    const queued = nextState(state, QUEUED);
    if (stageOf(state) !== RUNNING) return undefined;
    this.words[word(slot, LANE)] = lane;
    if (!this.exchange(slot, state, queued)) return undefined;
    this.ring(lane).push(slot);
    return generationOf(queued);
  }

  /** The seat of the policy that has the request, or last had it. */
  policyOf(slot: number): number {
    return this.field(slot, POLICY);
  }

  /** What a worker has noted of a request, so that the front can refuse it without parsing it. */
  notes(slot: number): { version: number; uid: string | undefined } {
    const length = Atomics.load(this.words, word(slot, UID_LENGTH));
    const start = slot * SLOT_BYTES + UID_AT;
    const uid = length > 0 ? this.bytes.toString("utf8", start, start + length) : undefined;
    return { version: this.field(slot, VERSION), uid };
  }
}
