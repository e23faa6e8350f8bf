// The snapshot's shared memory: a header, then the layout and the logs' blocks. One thread writes, and any number read.
// All of it is reserved at once, but only the pages that have been touched are resident.
import { randomInt } from "node:crypto";

/** etcd takes about 1.5 MiB, which JSON may spell in six bytes a character. */
export const MAX_OBJECT_BYTES = 8 << 20;
export const MAX_READERS = 1024;
/** Offsets are 32-bit integers. */
export const ADDRESSABLE_BYTES = 2 ** 31 - 4096;

/** Words of the header. */
export const Header = {
  /** Moves with each publication. Readers compare and wait on it. It is always odd, so that no pin is `NO_READER`. */
  changes: 0,
  /** The offset of the layout: its length, then its JSON. */
  layout: 1,
  /** 1 while no one keeps the snapshot current. */
  abandoned: 2,
  /** For each reader, the value of `changes` that it has wholly caught up with. */
  pins: 3,
} as const;

export const HEADER_BYTES = (Header.pins + MAX_READERS) * 4;
export const NO_READER = 0;

/**
 * Words of a log's head. A table and its indexes are published together: the writer fills one of each log's two
 * `ends`, then counts up `commits` in the table's head, whose lowest bit says which.
 */
export const Head = { first: 0, commits: 1, ends: 2 } as const;
export const HEAD_BYTES = 16;

/** Words at the start of a block of a log. Both are set when it is full. */
export const Block = { end: 0, next: 1 } as const;
export const BLOCK_HEADER_BYTES = 8;

export interface SnapshotMemory {
  readonly buffer: SharedArrayBuffer;
  /** The limit at the start. */
  readonly maxBytes: number;
  /** Tenants choose names, so they must not know which collide. */
  readonly seed: number;
}

/** What may be written beyond the limit, while readers move on from memory that has been given up. */
export const overdraftOf = (maxBytes: number) => Math.ceil(maxBytes / 4) + 3 * MAX_OBJECT_BYTES;

/** The limit can later be raised as far as `reservedBytes` has room. */
export function createSnapshotMemory(
  maxBytes: number,
  reservedBytes = maxBytes + overdraftOf(maxBytes),
): SnapshotMemory {
  const size = Math.min(ADDRESSABLE_BYTES, Math.ceil(reservedBytes / 4096) * 4096);
  // A growable buffer is mapped with no claim on memory, which a small machine would refuse.
  const buffer = new SharedArrayBuffer(size, { maxByteLength: size });
  const memory = { buffer, maxBytes, seed: randomInt(2 ** 32) | 0 };
  wordsOf(memory)[Header.changes] = 1;
  return memory;
}

// A view with no length would track the buffer's, which slows each access.
export const wordsOf = ({ buffer }: SnapshotMemory): Int32Array => new Int32Array(buffer, 0, buffer.byteLength / 4);
export const bytesOf = ({ buffer }: SnapshotMemory): Buffer => Buffer.from(buffer, 0, buffer.byteLength);

export function announce(words: Int32Array): void {
  Atomics.add(words, Header.changes, 2);
  Atomics.notify(words, Header.changes);
}

/** While it is set, every table is stale. Any thread may set it. */
export function setAbandoned(memory: SnapshotMemory, isAbandoned: boolean): void {
  const words = wordsOf(memory);
  if (Atomics.exchange(words, Header.abandoned, Number(isAbandoned)) !== Number(isAbandoned)) announce(words);
}

/** Lets the writer reuse what a reader, whose thread has ended, still pinned. */
export function releaseReader(memory: SnapshotMemory, reader: number): void {
  Atomics.store(wordsOf(memory), Header.pins + reader, NO_READER);
}
