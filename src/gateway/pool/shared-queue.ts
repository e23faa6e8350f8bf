// The queue between the front and the workers, in shared memory. The front fills slots and publishes them a batch at a
// time; workers claim them one by one, so a worker that is stuck holds back nothing that it has not begun.

import { LANES } from "./lanes.ts";
import { createRingMemory, Ring } from "./ring.ts";
import { createHatchMemory, Hatch } from "./hatch.ts";

/** The most that `limits.maxQueuedRequests` can be. Only slots that have been used are resident. */
const MAX_SLOTS = 32_768;

/** Words of a slot. */
export const STATE = 0;
export const OFFSET = 1;
export const LENGTH = 2;
export const ROUTE = 3;
export const POLICY = 4;
export const VERSION = 5;
export const UID_LENGTH = 6;
export const LANE = 7;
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
/** In place of the id of a policy's seat. */
export const NO_POLICY = -1;

export const stageOf = (state: number) => state & 3;
export const generationOf = (state: number) => state >> GENERATION_SHIFT;
export const nextState = (state: number, stage: number) =>
  (((generationOf(state) + 1) % GENERATIONS) << GENERATION_SHIFT) | stage;

export interface QueueMemory {
  /** The version of the plan in force, so that every worker changes at the same moment. Then whether any policy runs apart, or is crowded. */
  readonly plan: SharedArrayBuffer;
  readonly rings: readonly SharedArrayBuffer[];
  readonly slots: SharedArrayBuffer;
  readonly bodies: SharedArrayBuffer;
  readonly hatch: SharedArrayBuffer;
}

export function createQueueMemory(maxBytes: number): QueueMemory {
  return {
    plan: new SharedArrayBuffer(12),
    rings: LANES.map(createRingMemory),
    slots: new SharedArrayBuffer(MAX_SLOTS * SLOT_BYTES),
    bodies: new SharedArrayBuffer(maxBytes),
    hatch: createHatchMemory(),
  };
}

export const word = (slot: number, field: number) => slot * (SLOT_BYTES / 4) + field;
export const double = (slot: number, field: number) => slot * (SLOT_BYTES / 8) + field;

export class SharedQueue {
  readonly bodies: Buffer;
  readonly hatch: Hatch;
  readonly #rings: readonly Ring[];
  protected readonly plan: Int32Array;
  protected readonly words: Int32Array;
  protected readonly doubles: Float64Array;
  protected readonly bytes: Buffer;

  constructor({ plan, rings, slots, bodies, hatch }: QueueMemory) {
    this.bodies = Buffer.from(bodies);
    this.hatch = new Hatch(hatch);
    this.plan = new Int32Array(plan);
    this.#rings = rings.map((ring) => new Ring(ring));
    this.words = new Int32Array(slots);
    this.doubles = new Float64Array(slots);
    this.bytes = Buffer.from(slots);
  }

  get isAnyApart(): boolean {
    return this.plan[1] === 1;
  }

  set isAnyApart(isApart: boolean) {
    Atomics.store(this.plan, 1, Number(isApart));
  }

  get isAnyCrowded(): boolean {
    return this.plan[2] === 1;
  }

  set isAnyCrowded(isCrowded: boolean) {
    Atomics.store(this.plan, 2, Number(isCrowded));
  }

  ring(lane: number): Ring {
    return this.#rings[lane] as Ring;
  }

  stateOf(slot: number): number {
    return Atomics.load(this.words, word(slot, STATE));
  }

  protected field(slot: number, field: number): number {
    return this.words[word(slot, field)] as number;
  }

  /** A ring's entry may be older than its slot's request, which then waits in another lane. */
  protected isQueuedIn(lane: number, slot: number, state: number): boolean {
    return stageOf(state) === QUEUED && this.field(slot, LANE) === lane;
  }

  protected exchange(slot: number, expected: number, state: number): boolean {
    return Atomics.compareExchange(this.words, word(slot, STATE), expected, state) === expected;
  }
}
