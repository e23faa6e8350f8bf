// The snapshot's shared memory: a header, then segments that hold the log. One thread writes, and any number read.
// All of it is reserved at once, but only the pages that the log has touched are resident.

/** An object must fit in one segment; etcd takes about 1.5 MiB. */
export const SEGMENT_BYTES = 8 << 20;
export const MAX_TABLES = 1024;
export const MAX_READERS = 1024;

/** Words of the header. */
export const Header = {
  /** Counts publications. Readers compare and wait on it. */
  changes: 0,
  /** The offset at which the published log ends. */
  end: 1,
  /** The offset of the oldest segment that a new reader must replay. */
  first: 2,
  /** A `TableStatus` for each table. */
  statuses: 3,
  /** For each reader, the sequence number of the segment that it has reached. */
  pins: 3 + MAX_TABLES,
} as const;

export const HEADER_BYTES = (Header.pins + MAX_READERS) * 4;

/** Words at the start of a segment. `end` and `next` are set when it is full. */
export const SegmentHeader = { sequence: 0, end: 1, next: 2 } as const;
export const SEGMENT_HEADER_BYTES = 12;

export const NO_READER = 0;
export const PIN_ALL = -1;

export const TABLE_STATUSES = ["syncing", "synced", "absent", "forbidden", "stale", "full"] as const;

export type TableStatus = (typeof TABLE_STATUSES)[number];

/** A kind that the cluster lacks is known to be empty. */
export const isUsable = (status: TableStatus) => status === "synced" || status === "absent";

export interface SnapshotMemory {
  readonly buffer: SharedArrayBuffer;
  readonly segmentBytes: number;
}

export function createSnapshotMemory(maxBytes: number, segmentBytes = SEGMENT_BYTES): SnapshotMemory {
  const buffer = new SharedArrayBuffer(HEADER_BYTES + Math.ceil(maxBytes / segmentBytes) * segmentBytes);
  const words = new Int32Array(buffer);
  words[Header.first] = HEADER_BYTES;
  words[Header.end] = HEADER_BYTES + SEGMENT_HEADER_BYTES;
  words[HEADER_BYTES / 4 + SegmentHeader.sequence] = 1;
  return { buffer, segmentBytes };
}

export function segmentWord(words: Int32Array, segment: number, word: keyof typeof SegmentHeader): number {
  return Atomics.load(words, segment / 4 + SegmentHeader[word]);
}

export function announce(words: Int32Array): void {
  Atomics.add(words, Header.changes, 1);
  Atomics.notify(words, Header.changes);
}

export function publishStatus(words: Int32Array, table: number, status: TableStatus): void {
  Atomics.store(words, Header.statuses + table, TABLE_STATUSES.indexOf(status));
  announce(words);
}

/** Lets the writer reuse what a reader, whose thread has ended, still pinned. */
export function releaseReader({ buffer }: SnapshotMemory, reader: number): void {
  Atomics.store(new Int32Array(buffer), Header.pins + reader, NO_READER);
}
