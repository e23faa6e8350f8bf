import {
  DEADLINE,
  double,
  generationOf,
  HEAD,
  LENGTH,
  MAX_UID_LENGTH,
  OFFSET,
  PLUGIN,
  QUEUED,
  QUEUED_AT,
  ROUTE,
  RUNNING,
  SharedQueue,
  SLOT_BYTES,
  stageOf,
  TAIL,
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
