import { DeltaDecoder } from "./delta.ts";
import { Dependencies } from "./dependencies.ts";
import type { TableLayout } from "./layout.ts";
import { Header, PIN_ALL, SEGMENT_HEADER_BYTES, segmentWord, TABLE_STATUSES, type SnapshotMemory } from "./memory.ts";
import { ObjectCache } from "./object-cache.ts";
import { Table } from "./table.ts";

/** An idle reader catches up this often, so that it neither holds segments back nor meets a backlog with a request. */
const FOLLOW_MS = 50;

/** One thread's view of the snapshot. It changes only in `catchUp`, so synchronous code sees one moment. */
export class SnapshotReader {
  readonly tables: readonly Table[];
  readonly dependencies: Dependencies;
  readonly #words: Int32Array;
  readonly #decoder: DeltaDecoder;
  readonly #pin: number;
  #segment: number;
  #position: number;
  #seen: number | undefined;

  /** No two live readers share an `id`. */
  constructor({ buffer }: SnapshotMemory, layouts: readonly TableLayout[], id: number) {
    const objects = new ObjectCache(buffer);
    this.dependencies = new Dependencies(layouts.length);
    this.tables = layouts.map((layout) => new Table(layout, objects, this.dependencies));
    this.#words = new Int32Array(buffer);
    this.#decoder = new DeltaDecoder(buffer);
    this.#pin = Header.pins + id;
    // The pin goes first: the writer must not reuse the segment between the next line and the replay.
    Atomics.store(this.#words, this.#pin, PIN_ALL);
    this.#segment = Atomics.load(this.#words, Header.first);
    this.#position = this.#segment + SEGMENT_HEADER_BYTES;
    this.catchUp();
  }

  catchUp(): void {
    const changes = Atomics.load(this.#words, Header.changes);
    if (changes === this.#seen) return;
    this.#seen = changes;
    // The writer publishes objects before their status, so reading in the other order never shows a synced table unfilled.
    for (const table of this.tables) {
      table.setStatus(TABLE_STATUSES[Atomics.load(this.#words, Header.statuses + table.layout.id)] ?? "syncing");
    }
    this.#replayTo(Atomics.load(this.#words, Header.end));
    Atomics.store(this.#words, this.#pin, segmentWord(this.#words, this.#segment, "sequence"));
  }

  /** Keeps catching up in the background. Returns a function that stops it. */
  follow(): () => void {
    const timer = setInterval(() => this.catchUp(), FOLLOW_MS);
    return () => clearInterval(timer);
  }

  /** Resolves, caught up, once anything is published or the time is over. */
  async nextChange(timeoutMs: number): Promise<void> {
    await Atomics.waitAsync(this.#words, Header.changes, this.#seen ?? 0, timeoutMs).value;
    this.catchUp();
  }

  #replayTo(end: number): void {
    while (this.#position !== end) {
      if (this.#position === segmentWord(this.#words, this.#segment, "end")) {
        this.#segment = segmentWord(this.#words, this.#segment, "next");
        this.#position = this.#segment + SEGMENT_HEADER_BYTES;
      }
      const offset = this.#position;
      const delta = this.#decoder.at(offset);
      this.#position = this.#decoder.end;
      this.tables[delta.table]?.apply(delta, offset);
    }
  }
}
