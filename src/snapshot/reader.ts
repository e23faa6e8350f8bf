import { setImmediate as nextTurn } from "node:timers/promises";
import { pause } from "../base/retry.ts";
import type { KindPart } from "../kube/objects.ts";
import { Records } from "./delta.ts";
import { Dependencies } from "./dependencies.ts";
import type { Followed, Surroundings } from "./followed.ts";
import type { TableLayout } from "./layout.ts";
import { bytesOf, Header, wordsOf, type SnapshotMemory } from "./memory.ts";
import { tableName, type KindNeed } from "./needs.ts";
import { ObjectCache } from "./object-cache.ts";
import type { ChangeListener } from "./table-logs.ts";
import { Table } from "./table.ts";

/** Under change, a reader catches up this often, so that it neither holds memory back nor meets a backlog with a request. */
const FOLLOW_MS = 50;
const SLICE_MS = 3;
const RECORDS_PER_STEP = 256;

/** One thread's view of the snapshot. It changes only in `catchUp`, so synchronous code sees one moment. */
export class SnapshotReader {
  readonly dependencies = new Dependencies();
  readonly #tables = new Map<string, Table>();
  readonly #surroundings: Surroundings;
  readonly #words: Int32Array;
  readonly #bytes: Buffer;
  readonly #pin: number;
  #seen = 0;
  /** The layout's offset, and whether it was abandoned, when it was last read. */
  #seenLayout: number | undefined;
  #replaying: Promise<void> | undefined;
  #depth = 0;

  /** No two live readers share an `id`. */
  constructor(memory: SnapshotMemory, id: number) {
    const words = (this.#words = wordsOf(memory));
    const records = new Records((this.#bytes = bytesOf(memory)));
    const [objects, refresh] = [new ObjectCache(records), () => this.#refresh()];
    this.#surroundings = { words, seed: memory.seed, records, objects, dependencies: this.dependencies, refresh };
    this.#pin = Header.pins + id;
    Atomics.store(words, this.#pin, Atomics.load(words, Header.changes));
  }

  /** The size of the buffers that lead from keys to the shared memory. */
  get bytes(): number {
    return this.#followed().reduce((sum, { log }) => sum + (log?.bytes ?? 0), 0);
  }

  /** The same for the life of the reader, whether or not the snapshot holds the kind. */
  table(kind: KindPart): Table {
    const table = this.#tables.get(tableName(kind)) ?? new Table(kind, this.#surroundings);
    this.#tables.set(tableName(kind), table);
    return table;
  }

  /** Follows these too from now on. Resolves once it has replayed, in slices, what the snapshot has of them. */
  async attach(needs: readonly KindNeed[]): Promise<void> {
    this.catchUp();
    if (needs.filter((need) => this.table(need).logs.want(need.indexes)).length > 0) this.#refresh();
    await this.#replaying;
  }

  /** The listener is called within `catchUp`, and must not throw. Returns a function that removes it. */
  onChange(kind: KindPart, listener: ChangeListener): () => void {
    const { logs } = this.table(kind);
    if (logs.want([])) this.#refresh();
    logs.objects.finish();
    logs.listeners.add(listener);
    return () => void logs.listeners.delete(listener);
  }

  catchUp(): void {
    const changes = Atomics.load(this.#words, Header.changes);
    if (changes !== this.#seen) this.#advance(changes);
  }

  /** Keeps catching up in the background. Returns a function that stops it. */
  follow(onChanged?: () => void): () => void {
    const stopped = new AbortController();
    const run = async () => {
      while (!stopped.signal.aborted) {
        this.catchUp();
        // Others on this thread catch up too, and the listener must still hear of what they took.
        const heard = this.#seen;
        onChanged?.();
        await pause(FOLLOW_MS, stopped.signal);
        if (!stopped.signal.aborted) await Atomics.waitAsync(this.#words, Header.changes, heard).value;
      }
    };
    void run();
    return () => {
      stopped.abort();
      Atomics.notify(this.#words, Header.changes);
    };
  }

  /** Resolves, caught up, once anything is published or the time is over. */
  async nextChange(timeoutMs: number): Promise<void> {
    await Atomics.waitAsync(this.#words, Header.changes, this.#seen, timeoutMs).value;
    this.catchUp();
  }

  #refresh(): void {
    this.#seenLayout = undefined;
    this.#advance(Atomics.load(this.#words, Header.changes));
  }

  #advance(changes: number): void {
    this.#seen = changes;
    // The logs are read between two looks at one layout, so that it is true of them.
    this.#readLayout();
    do for (const { logs } of this.#tables.values()) logs.catchUp();
    while (this.#readLayout());
    // A listener that reads may come here again, while the records that it is told of must stay pinned.
    this.#depth++;
    try {
      for (const { logs } of this.#tables.values()) logs.tellListeners();
    } finally {
      this.#depth--;
    }
    if (this.#depth > 0 || this.#replaying) return;
    if (this.#findBehind()) this.#replaying = this.#replayInSlices();
    else Atomics.store(this.#words, this.#pin, this.#seen);
  }

  /** Returns whether it has changed. */
  #readLayout(): boolean {
    const isAbandoned = Atomics.load(this.#words, Header.abandoned);
    const at = Atomics.load(this.#words, Header.layout);
    if (at + isAbandoned === this.#seenLayout) return false;
    this.#seenLayout = at + isAbandoned;
    const json = at ? this.#bytes.toString("utf8", at + 4, at + 4 + this.#words[at / 4]!) : "[]";
    const layouts = new Map((JSON.parse(json) as TableLayout[]).map((layout) => [layout.name, layout]));
    for (const [name, { logs }] of this.#tables) {
      const layout = layouts.get(name);
      logs.setLayout(layout && isAbandoned ? { ...layout, status: "stale" } : layout);
    }
    return true;
  }

  #followed(): Followed[] {
    return [...this.#tables.values()].flatMap(({ logs }) => logs.all);
  }

  /** Also opens each log that has become readable. */
  #findBehind(): Followed | undefined {
    for (const { logs } of this.#tables.values()) {
      for (const followed of logs.all) {
        if (followed.log?.isBehind) return followed;
        if (!followed.open) followed.finish();
      }
    }
    return undefined;
  }

  /** For the logs that no read rests on yet, which `catchUp` leaves behind. */
  async #replayInSlices(): Promise<void> {
    do {
      await nextTurn();
      const untilMs = performance.now() + SLICE_MS;
      for (let it; (it = this.#findBehind()) && performance.now() < untilMs;) it.log?.replay(RECORDS_PER_STEP);
    } while (this.#findBehind());
    this.#replaying = undefined;
    Atomics.store(this.#words, this.#pin, this.#seen);
  }
}
