// The queue between the front and the workers, in shared memory. The front fills slots and publishes them a batch at a
// time; workers claim them one by one, so a worker that is stuck holds back nothing that it has not begun.

/** A ring entry outlives its request until a worker skips it, so the ring is larger than the slots. */
const RING_SIZE = 1 << 16;
const HEAD = 0;
/** On a cache line of its own. */
const TAIL = 16;
const RING = 32;

/** Words of a slot. */
const STATE = 0;
const OFFSET = 1;
const LENGTH = 2;
const ROUTE = 3;
const PLUGIN = 4;
const VERSION = 5;
const UID_LENGTH = 6;
/** Then two doubles, and the uid. */
const DEADLINE = 4;
const QUEUED_AT = 5;
const UID_AT = 48;
const SLOT_BYTES = 256;
const MAX_UID_LENGTH = 64;

// A state is a generation, a worker and a stage in one word, so that one exchange settles every race over a request.
// The stage of a free slot is 0.
const QUEUED = 1;
const RUNNING = 2;
const WROTE = 3;
const WORKER_SHIFT = 2;
const GENERATION_SHIFT = 12;
const GENERATIONS = 1 << 19;

export const MAX_WORKER_ID = (1 << (GENERATION_SHIFT - WORKER_SHIFT)) - 1;
export const NO_PLUGIN = -1;

const stageOf = (state: number) => state & 3;
const generationOf = (state: number) => state >> GENERATION_SHIFT;
const nextState = (state: number, stage: number) =>
  (((generationOf(state) + 1) % GENERATIONS) << GENERATION_SHIFT) | stage;

export interface QueueMemory {
  readonly control: SharedArrayBuffer;
  readonly slots: SharedArrayBuffer;
  readonly bodies: SharedArrayBuffer;
}

export function createQueueMemory(maxRequests: number, maxBytes: number): QueueMemory {
  return {
    control: new SharedArrayBuffer((RING + RING_SIZE) * 4),
    slots: new SharedArrayBuffer(maxRequests * SLOT_BYTES),
    bodies: new SharedArrayBuffer(maxBytes),
  };
}

const word = (slot: number, field: number) => slot * (SLOT_BYTES / 4) + field;
const double = (slot: number, field: number) => slot * (SLOT_BYTES / 8) + field;

class SharedQueue {
  readonly bodies: Buffer;
  protected readonly control: Int32Array;
  protected readonly words: Int32Array;
  protected readonly doubles: Float64Array;
  protected readonly bytes: Buffer;

  constructor({ control, slots, bodies }: QueueMemory) {
    this.bodies = Buffer.from(bodies);
    this.control = new Int32Array(control);
    this.words = new Int32Array(slots);
    this.doubles = new Float64Array(slots);
    this.bytes = Buffer.from(slots);
  }

  stateOf(slot: number): number {
    return Atomics.load(this.words, word(slot, STATE));
  }

  protected field(slot: number, field: number): number {
    return this.words[word(slot, field)] as number;
  }

  protected exchange(slot: number, expected: number, state: number): boolean {
    return Atomics.compareExchange(this.words, word(slot, STATE), expected, state) === expected;
  }

  protected slotAt(position: number): number {
    return this.control[RING + (position & (RING_SIZE - 1))] as number;
  }

  protected advanceHead(head: number): void {
    Atomics.compareExchange(this.control, HEAD, head, (head + 1) | 0);
  }
}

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

/** A worker's hold on one request. It lapses as soon as the front answers the request or takes it back. */
export interface Claim {
  readonly slot: number;
  readonly generation: number;
  readonly route: number;
  readonly deadlineMs: number;
  readonly queuedMs: number;
  readonly body: string;
}

/** A worker's end. */
export class QueueConsumer extends SharedQueue {
  #emptyAt = 0;

  /** `undefined` once the queue is empty. */
  claim(worker: number): Claim | undefined {
    for (;;) {
      const head = Atomics.load(this.control, HEAD);
      this.#emptyAt = Atomics.load(this.control, TAIL);
      if (head === this.#emptyAt) return undefined;
      const slot = this.slotAt(head);
      const state = this.stateOf(slot);
      // The slot is claimed before the head moves, so a worker that dies in between loses nothing.
      const won =
        stageOf(state) === QUEUED && this.exchange(slot, state, state - QUEUED + RUNNING + (worker << WORKER_SHIFT));
      this.advanceHead(head);
      const claim = won && this.#read(slot, generationOf(state));
      // Had the front freed the slot during the copy, the bytes could be another request's.
      if (claim && this.holds(claim)) return claim;
    }
  }

  /** Resolves when more is published than `claim` last saw. */
  async published(): Promise<void> {
    await Atomics.waitAsync(this.control, TAIL, this.#emptyAt).value;
  }

  holds({ slot, generation }: Claim): boolean {
    const state = this.stateOf(slot);
    return generationOf(state) === generation && stageOf(state) >= RUNNING;
  }

  /** Once this has returned true, the request is never run again. */
  markWritten({ slot, generation }: Claim): boolean {
    const state = this.stateOf(slot);
    if (generationOf(state) !== generation || stageOf(state) < RUNNING) return false;
    return this.exchange(slot, state, state | WROTE);
  }

  noteEnvelope(claim: Claim, version: number, uid: string): void {
    if (uid.length > MAX_UID_LENGTH || !this.holds(claim)) return;
    this.words[word(claim.slot, VERSION)] = version;
    Atomics.store(this.words, word(claim.slot, UID_LENGTH), this.bytes.write(uid, claim.slot * SLOT_BYTES + UID_AT));
  }

  notePlugin(claim: Claim, plugin: number): void {
    if (this.holds(claim)) this.words[word(claim.slot, PLUGIN)] = plugin;
  }

  #read(slot: number, generation: number): Claim {
    const offset = this.field(slot, OFFSET);
    return {
      slot,
      generation,
      route: this.field(slot, ROUTE),
      deadlineMs: this.doubles[double(slot, DEADLINE)] as number,
      queuedMs: this.doubles[double(slot, QUEUED_AT)] as number,
      body: this.bodies.toString("utf8", offset, offset + this.field(slot, LENGTH)),
    };
  }
}
