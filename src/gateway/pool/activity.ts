// What a worker is running right now, in shared memory, so that the front can see it stall and knows whom to blame.
import { NO_POLICY } from "./shared-queue.ts";

const BEAT = 0;
const SLOT = 1;
const GENERATION = 2;
const POLICY = 3;
const BUILDING = 4;

/** Values of the slot word that name no request. */
export const IDLE = -2;
export const BACKGROUND = -1;

export interface Task {
  readonly slot: number;
  readonly generation: number;
  /** The id of its seat. */
  readonly policy: number;
}

export const IDLE_TASK: Task = { slot: IDLE, generation: 0, policy: NO_POLICY };
export const BACKGROUND_TASK: Task = { slot: BACKGROUND, generation: 0, policy: NO_POLICY };

export class Activity {
  readonly #words: Int32Array;

  constructor(readonly buffer = new SharedArrayBuffer(20)) {
    this.#words = new Int32Array(buffer);
  }

  /** Moves whenever the worker turns to something else. */
  get beat(): number {
    return Atomics.load(this.#words, BEAT);
  }

  /** It is building a derived value, which later reviews will need too. */
  get isBuilding(): boolean {
    return Atomics.load(this.#words, BUILDING) === 1;
  }

  set isBuilding(isBuilding: boolean) {
    this.#words[BUILDING] = Number(isBuilding);
  }

  get task(): Task {
    const words = this.#words;
    return {
      slot: Atomics.load(words, SLOT),
      generation: Atomics.load(words, GENERATION),
      policy: Atomics.load(words, POLICY),
    };
  }

  /** Plain stores: the front acts on these only once they have stood still for many milliseconds. */
  show({ slot, generation, policy }: Task, isProgress = true): void {
    const words = this.#words;
    if (isProgress) words[BEAT] = (words[BEAT] as number) + 1;
    words[SLOT] = slot;
    words[GENERATION] = generation;
    words[POLICY] = policy;
  }
}
