// What a worker is running right now, in shared memory, so that the front can see it stall and knows whom to blame.
import { NO_PLUGIN } from "./shared-queue.ts";

const BEAT = 0;
const SLOT = 1;
const GENERATION = 2;
const PLUGIN = 3;

/** Values of the slot word that name no request. */
export const IDLE = -2;
export const BACKGROUND = -1;

export interface Task {
  readonly slot: number;
  readonly generation: number;
  readonly plugin: number;
}

export const IDLE_TASK: Task = { slot: IDLE, generation: 0, plugin: NO_PLUGIN };
export const BACKGROUND_TASK: Task = { slot: BACKGROUND, generation: 0, plugin: NO_PLUGIN };

export class Activity {
  readonly #words: Int32Array;

  constructor(readonly buffer = new SharedArrayBuffer(16)) {
    this.#words = new Int32Array(buffer);
  }

  /** Moves whenever the worker turns to something else. */
  get beat(): number {
    return Atomics.load(this.#words, BEAT);
  }

  get task(): Task {
    const words = this.#words;
    return {
      slot: Atomics.load(words, SLOT),
      generation: Atomics.load(words, GENERATION),
      plugin: Atomics.load(words, PLUGIN),
    };
  }

  /** Plain stores: the front acts on these only once they have stood still for many milliseconds. */
  show({ slot, generation, plugin }: Task, isProgress = true): void {
    const words = this.#words;
    if (isProgress) words[BEAT] = (words[BEAT] as number) + 1;
    words[SLOT] = slot;
    words[GENERATION] = generation;
    words[PLUGIN] = plugin;
  }
}
