// One log: a chain of blocks in which each slot has at most one live record.
import { Change, encodeDelta, Records, type DeltaFields } from "./delta.ts";
import { Block, BLOCK_HEADER_BYTES, Head, HEAD_BYTES } from "./memory.ts";
import { reaching } from "./postings.ts";
import type { Extent, Space } from "./space.ts";

/** Blocks grow with the log, so that a small kind takes little and a large one has few. */
const [MIN_BLOCK_BYTES, MAX_BLOCK_BYTES, BLOCK_SHARE] = [8 << 10, 1 << 20, 1 / 16];
/** Compaction starts when the log is this many times the size of its live records. */
const GARBAGE_FACTOR = 1.3;
/** It then scans this many bytes for each that has died, so that it keeps ahead and never pauses the readers. */
const SCAN_FACTOR = 6;
/** Between two publications, since what is moved is held twice until then. */
const MAX_MOVED_BYTES = 4 << 20;

export class LogWriter {
  liveBytes = 0;
  /** The memory that it takes. */
  heldBytes = 0;
  readonly #space: Space;
  readonly #records: Records;
  readonly #head: Extent;
  readonly #blocks: Extent[] = [];
  /** Compaction has emptied so many of the first blocks. */
  #passed = 0;
  #offsets: Int32Array = new Int32Array(8);
  #end: number;
  #scanned: number;
  #unscannedBytes = 0;
  #scanCredit = 0;

  constructor(space: Space) {
    this.#space = space;
    this.#records = new Records(space.bytes);
    this.#head = space.take(HEAD_BYTES, true);
    const first = this.#addBlock(space.take(BLOCK_HEADER_BYTES, true));
    this.#end = this.#scanned = first + BLOCK_HEADER_BYTES;
    space.words.set([first, 0, this.#end, this.#end], this.head / 4);
  }

  get head(): number {
    return this.#head.start;
  }

  /** 0 for an empty slot. */
  offsetOf(slot: number): number {
    return this.#offsets[slot] ?? 0;
  }

  put(slot: number, hashes: number[], keys: string, value = ""): void {
    const [keyBytes, valueBytes] = [Buffer.byteLength(keys), Buffer.byteLength(value)];
    const body = this.#append({ slot, hashes, keyBytes, valueBytes }, keyBytes + valueBytes);
    this.#space.bytes.write(keys, body, keyBytes);
    this.#space.bytes.write(value, body + keyBytes, valueBytes);
  }

  delete(slot: number): void {
    if (this.offsetOf(slot)) this.#append({ change: Change.DELETE, slot }, 0);
  }

  /** Appends again the live records among the oldest, as far as recent writes have earned. */
  compact(): void {
    const { words, bytes } = this.#space;
    for (let moved = 0; this.#scanCredit > 0 && moved < MAX_MOVED_BYTES;) {
      const [block, offset] = [this.#blocks[this.#passed]!.start / 4, this.#scanned];
      if (offset === words[block + Block.end]) {
        this.#scanned = words[block + Block.next]! + BLOCK_HEADER_BYTES;
        this.#passed++;
      } else if (words[block + Block.end] === 0 || this.#unscannedBytes <= this.liveBytes * GARBAGE_FACTOR) {
        this.#scanCredit = 0;
      } else {
        const { slot, hashes, keyBytes, valueBytes } = this.#records.deltaAt(offset);
        const { body, end } = this.#records;
        if (this.offsetOf(slot) === offset) {
          const copy = this.#append({ change: Change.MOVE, slot, hashes, keyBytes, valueBytes }, end - body);
          bytes.copyWithin(copy, body, end);
          moved += end - offset;
        }
        this.#scanned = end;
        this.#unscannedBytes -= end - offset;
        this.#scanCredit -= end - offset;
      }
    }
  }

  /** Sets the end that readers will see at that commit of the table. */
  stage(commit: number): void {
    Atomics.store(this.#space.words, this.head / 4 + Head.ends + (commit & 1), this.#end);
  }

  /** Call it once what compaction has moved is committed. */
  dropPassed(): void {
    if (this.#passed === 0) return;
    Atomics.store(this.#space.words, this.head / 4 + Head.first, this.#blocks[this.#passed]!.start);
    for (const block of this.#blocks.splice(0, this.#passed)) {
      this.#space.giveUp(block);
      this.heldBytes -= block.size;
    }
    this.#passed = 0;
  }

  /** The next layout must no longer name the log. */
  drop(lastCommit: number): void {
    // A reader that has yet to see that layout must find the same end at any later commit.
    const [{ words }, ends] = [this.#space, this.head / 4 + Head.ends];
    Atomics.store(words, ends + (~lastCommit & 1), words[ends + (lastCommit & 1)]!);
    for (const extent of [this.#head, ...this.#blocks]) this.#space.giveUp(extent);
  }

  /** Returns where the record's body goes. */
  #append(fields: DeltaFields & { slot: number }, bodyBytes: number): number {
    const { slot, change } = fields;
    const delta = encodeDelta(fields);
    const size = delta.length + bodyBytes;
    const offset = this.#roomFor(size);
    this.#space.bytes.set(delta, offset);
    this.#end += size;
    this.#unscannedBytes += size;
    const previous = this.offsetOf(slot);
    if (previous) {
      this.#records.deltaAt(previous);
      this.liveBytes -= this.#records.end - previous;
      if (change !== Change.MOVE) this.#scanCredit += (this.#records.end - previous + delta.length) * SCAN_FACTOR;
    }
    this.#offsets = reaching(this.#offsets, slot);
    this.#offsets[slot] = change === Change.DELETE ? 0 : offset;
    if (change !== Change.DELETE) this.liveBytes += size;
    return offset + delta.length;
  }

  #roomFor(size: number): number {
    const tail = this.#blocks.at(-1)!;
    if (this.#end + size <= tail.start + tail.size) return this.#end;
    const usual = Math.min(MAX_BLOCK_BYTES, Math.max(MIN_BLOCK_BYTES, this.liveBytes * BLOCK_SHARE));
    // Large records of one size then fill their blocks.
    const room = size * 16 < usual ? 2 ** Math.floor(Math.log2(usual)) : size * Math.ceil(usual / size);
    const next = this.#addBlock(this.#space.take(BLOCK_HEADER_BYTES + room));
    Atomics.store(this.#space.words, tail.start / 4 + Block.next, next);
    Atomics.store(this.#space.words, tail.start / 4 + Block.end, this.#end);
    return (this.#end = next + BLOCK_HEADER_BYTES);
  }

  #addBlock(block: Extent): number {
    this.#space.words[block.start / 4 + Block.end] = 0;
    this.#blocks.push(block);
    this.heldBytes += block.size;
    return block.start;
  }
}
