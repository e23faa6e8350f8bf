import { Change, type Delta, type Records } from "./delta.ts";
import { Block, BLOCK_HEADER_BYTES, Head } from "./memory.ts";
import { Postings, reaching } from "./postings.ts";

/** Hears of a live log's changes. Offsets are 0 where the slot was, or now is, empty. */
export interface LogListener {
  onHash(this: void, hash: number): void;
  onRecord?(previous: number, offset: number, isMove: boolean): void;
}

/** One reader's place in one log, and what it has found there: hashes lead to slots, and slots to offsets. */
export class LogReader {
  readonly postings = new Postings();
  offsets: Int32Array = new Int32Array(8);
  /** How far it may read. */
  target = 0;
  /** Set once reads rest on it. It must then keep up. */
  listener: LogListener | undefined;
  #block: number;
  #position: number;

  constructor(
    readonly head: number,
    private readonly words: Int32Array,
    private readonly records: Records,
  ) {
    this.#block = Atomics.load(words, head / 4 + Head.first);
    this.#position = this.#block + BLOCK_HEADER_BYTES;
  }

  get isBehind(): boolean {
    return this.#position !== this.target;
  }

  get bytes(): number {
    return this.offsets.byteLength + this.postings.bytes;
  }

  /** Notes where that commit of the table ends. */
  aim(commit: number): void {
    this.target = Atomics.load(this.words, this.head / 4 + Head.ends + (commit & 1));
  }

  replay(maxRecords = Infinity): void {
    for (let left = maxRecords; left > 0 && this.#position !== this.target; left--) {
      if (this.#position === Atomics.load(this.words, this.#block / 4 + Block.end)) {
        this.#block = Atomics.load(this.words, this.#block / 4 + Block.next);
        this.#position = this.#block + BLOCK_HEADER_BYTES;
      } else {
        const offset = this.#position;
        const delta = this.records.deltaAt(offset);
        this.#position = this.records.end;
        this.#apply(delta, offset);
      }
    }
  }

  #apply({ change, slot, hashes }: Delta, offset: number): void {
    const { listener, postings } = this;
    this.offsets = reaching(this.offsets, slot);
    const previous = this.offsets[slot]!;
    const current = (this.offsets[slot] = change === Change.DELETE ? 0 : offset);
    // To a reader that started after the first copy, a move is news.
    const isMove = change === Change.MOVE && previous !== 0;
    if (!isMove) {
      if (previous) postings.remove(slot, listener?.onHash);
      for (const hash of hashes) {
        postings.add(slot, hash);
        listener?.onHash(hash);
      }
    }
    listener?.onRecord?.(previous, current, isMove);
  }
}
