// The queue between the front and the workers, in shared memory. The front fills slots and publishes them a batch at a
// time; workers claim them one by one, so a worker that is stuck holds back nothing that it has not begun.

/** A ring entry outlives its request until a worker skips it, so the ring is larger than the slots. */
export const RING_SIZE = 1 << 16;
export const HEAD = 0;
/** On a cache line of its own. */
export const TAIL = 16;
export const RING = 32;

/** Words of a slot. */
export const STATE = 0;
export const OFFSET = 1;
export const LENGTH = 2;
export const ROUTE = 3;
export const PLUGIN = 4;
export const VERSION = 5;
export const UID_LENGTH = 6;
/** Then two doubles, and the uid. */
export const DEADLINE = 4;
export const QUEUED_AT = 5;
export const UID_AT = 48;
export const SLOT_BYTES = 256;
export const MAX_UID_LENGTH = 64;

// A state is a generation, a worker and a stage in one word, so that one exchange settles every race over a request.
// The stage of a free slot is 0.
export const QUEUED = 1;
export const RUNNING = 2;
export const WROTE = 3;
export const WORKER_SHIFT = 2;
export const GENERATION_SHIFT = 12;
const GENERATIONS = 1 << 19;

export const MAX_WORKER_ID = (1 << (GENERATION_SHIFT - WORKER_SHIFT)) - 1;
export const NO_PLUGIN = -1;

export const stageOf = (state: number) => state & 3;
export const generationOf = (state: number) => state >> GENERATION_SHIFT;
export const nextState = (state: number, stage: number) =>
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

export const word = (slot: number, field: number) => slot * (SLOT_BYTES / 4) + field;
export const double = (slot: number, field: number) => slot * (SLOT_BYTES / 8) + field;

export class SharedQueue {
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
