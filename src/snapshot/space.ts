// Hands out the shared memory. What is given up is reused once no reader can be looking at it, so memory stays flat.
import {
  announce,
  bytesOf,
  Header,
  HEADER_BYTES,
  MAX_READERS,
  NO_READER,
  overdraftOf,
  wordsOf,
  type SnapshotMemory,
} from "./memory.ts";

const UNIT_BYTES = 64;
/** At the end of the memory, for the layout that tells readers of a full table. */
const SPARE_BYTES = 4 << 20;

export class SnapshotFull extends Error {
  constructor() {
    super("the snapshot has outgrown snapshot.maxMiB");
  }
}

export interface Extent {
  start: number;
  size: number;
}

/** Counters wrap. */
const isBefore = (left: number, right: number) => ((left - right) | 0) < 0;

export class Space {
  readonly words: Int32Array;
  readonly bytes: Buffer;
  maxBytes: number;
  /** Taken, and not given up. */
  heldBytes = 0;
  /** The memory that has been touched. */
  residentBytes = HEADER_BYTES;
  /** In order of address, so that the lowest is reused first and neighbours can be joined. */
  readonly #free: Extent[];
  /** Each is free once every reader has seen that publication. */
  readonly #retired: (Extent & { unlinkedAt: number })[] = [];
  #retiredBytes = 0;

  constructor(memory: SnapshotMemory) {
    this.words = wordsOf(memory);
    this.bytes = bytesOf(memory);
    this.maxBytes = memory.maxBytes;
    this.#free = [{ start: HEADER_BYTES, size: this.bytes.length - HEADER_BYTES }];
  }

  /** What the snapshot needs to describe itself `isVital`, and is not held to the limit. */
  take(wanted: number, isVital = false): Extent {
    this.#reclaim();
    const size = Math.ceil(wanted / UNIT_BYTES) * UNIT_BYTES;
    const at = this.#free.findIndex((extent) => extent.size >= size);
    const free = this.#free[at];
    if (!free) throw new SnapshotFull();
    const { start } = free;
    const isOver = this.heldBytes + this.#retiredBytes + size > this.maxBytes + overdraftOf(this.maxBytes);
    if (!isVital && (isOver || start + size > this.bytes.length - SPARE_BYTES)) throw new SnapshotFull();
    free.start += size;
    free.size -= size;
    if (free.size === 0) this.#free.splice(at, 1);
    this.heldBytes += size;
    this.residentBytes = Math.max(this.residentBytes, start + size);
    return { start, size };
  }

  /** By the next `announce`, nothing in the memory may lead to the extent. */
  giveUp({ start, size }: Extent): void {
    this.#retired.push({ start, size, unlinkedAt: (Atomics.load(this.words, Header.changes) + 2) | 0 });
    this.heldBytes -= size;
    this.#retiredBytes += size;
  }

  announce(): void {
    announce(this.words);
  }

  #reclaim(): void {
    if (this.#retired.length === 0) return;
    let seenByAll = Atomics.load(this.words, Header.changes);
    for (let reader = 0; reader < MAX_READERS; reader++) {
      const pin = Atomics.load(this.words, Header.pins + reader);
      if (pin !== NO_READER && isBefore(pin, seenByAll)) seenByAll = pin;
    }
    const pinned = this.#retired.findIndex(({ unlinkedAt }) => isBefore(seenByAll, unlinkedAt));
    for (const extent of this.#retired.splice(0, pinned === -1 ? Infinity : pinned)) this.#release(extent);
  }

  #release({ start, size }: Extent): void {
    const free = this.#free;
    this.#retiredBytes -= size;
    const at = free.findLastIndex((extent) => extent.start < start) + 1;
    const [before, after] = [free[at - 1], free[at]];
    if (after?.start === start + size) size += free.splice(at, 1)[0]!.size;
    if (before && before.start + before.size === start) before.size += size;
    else free.splice(at, 0, { start, size });
  }
}
