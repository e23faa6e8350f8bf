// The writer's side of the log's storage. Segments are reused rather than freed, so memory stays flat under churn.
import {
  announce,
  Header,
  HEADER_BYTES,
  MAX_READERS,
  NO_READER,
  SEGMENT_HEADER_BYTES,
  SegmentHeader,
  segmentWord,
  type SnapshotMemory,
} from "./memory.ts";

export class SnapshotFull extends Error {}

export class Segments {
  readonly #words: Int32Array;
  readonly #bytes: Uint8Array;
  readonly #segmentBytes: number;
  /** Each may be reused once every reader is past the segment with that sequence number. */
  readonly #retired: { segment: number; sequence: number }[] = [];
  #untouched: number;
  #tail = HEADER_BYTES;
  #sequence = 1;
  #end = HEADER_BYTES + SEGMENT_HEADER_BYTES;
  #oldest = HEADER_BYTES;

  constructor({ buffer, segmentBytes }: SnapshotMemory) {
    this.#words = new Int32Array(buffer);
    this.#bytes = new Uint8Array(buffer);
    this.#segmentBytes = segmentBytes;
    this.#untouched = HEADER_BYTES + segmentBytes;
  }

  /** The memory that the log has touched. */
  get residentBytes(): number {
    return this.#untouched;
  }

  /** The size of the full segments that a new reader replays. */
  get sealedBytes(): number {
    return (this.#sequence - segmentWord(this.#words, this.#oldest, "sequence")) * this.#segmentBytes;
  }

  /** Where the deltas of the oldest segment start and end. It must be a sealed one. */
  get oldest(): { start: number; end: number } {
    return { start: this.#oldest + SEGMENT_HEADER_BYTES, end: segmentWord(this.#words, this.#oldest, "end") };
  }

  /** Returns the delta's offset. Readers see it after the next `publish`. */
  append(delta: Uint8Array): number {
    // A delta never ends on a segment's edge, where its end could be taken for another segment's start.
    if (SEGMENT_HEADER_BYTES + delta.length >= this.#segmentBytes) {
      throw new SnapshotFull(`an object of ${delta.length} bytes is over the limit of ${this.#segmentBytes}`);
    }
    if (this.#end + delta.length >= this.#tail + this.#segmentBytes) this.#startSegment();
    const offset = this.#end;
    this.#bytes.set(delta, offset);
    this.#end += delta.length;
    return offset;
  }

  publish(): void {
    if (Atomics.exchange(this.#words, Header.end, this.#end) !== this.#end) announce(this.#words);
  }

  /** Call it once every live object of the oldest segment has been appended again and published. */
  retireOldest(): void {
    this.#retired.push({ segment: this.#oldest, sequence: this.#sequence });
    this.#oldest = segmentWord(this.#words, this.#oldest, "next");
    Atomics.store(this.#words, Header.first, this.#oldest);
  }

  #startSegment(): void {
    const segment = this.#takeRetired() ?? this.#takeUntouched();
    const set = (at: number, word: number, value: number) => Atomics.store(this.#words, at / 4 + word, value);
    set(segment, SegmentHeader.sequence, ++this.#sequence);
    set(segment, SegmentHeader.end, 0);
    set(this.#tail, SegmentHeader.next, segment);
    set(this.#tail, SegmentHeader.end, this.#end);
    this.#tail = segment;
    this.#end = segment + SEGMENT_HEADER_BYTES;
  }

  #takeRetired(): number | undefined {
    const [oldest] = this.#retired;
    if (!oldest) return undefined;
    for (let reader = 0; reader < MAX_READERS; reader++) {
      const pin = Atomics.load(this.#words, Header.pins + reader);
      if (pin !== NO_READER && pin <= oldest.sequence) return undefined;
    }
    return this.#retired.shift()?.segment;
  }

  #takeUntouched(): number {
    if (this.#untouched >= this.#bytes.length) throw new SnapshotFull("the snapshot has outgrown snapshot.maxMiB");
    this.#untouched += this.#segmentBytes;
    return this.#untouched - this.#segmentBytes;
  }
}
