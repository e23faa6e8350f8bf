// Keeps one reader's copy of one table's logs in step with the layout, and tells derived values what has changed.
import type { Records } from "./delta.ts";
import type { Dependencies } from "./dependencies.ts";
import { hashText } from "./hash.ts";
import { isUsable, type TableLayout } from "./layout.ts";
import { LogReader, type LogListener } from "./log-reader.ts";
import { Head } from "./memory.ts";
import type { ObjectCache } from "./object-cache.ts";

/** What the tables of one reader share. */
export interface Surroundings {
  readonly words: Int32Array;
  readonly seed: number;
  readonly records: Records;
  readonly objects: ObjectCache;
  readonly dependencies: Dependencies;
  /** Catches up, with whatever is newly wanted. */
  readonly refresh: () => void;
}

/** Mixed with a log's salt, these are parts that a derived value can rest on, as each key's hash is. */
export const Part = { status: 0, everything: 1, layout: 2 } as const;

/** A log that this reader wants, whether or not the snapshot has it yet. */
export class Followed {
  log: LogReader | undefined;
  /** The log, while it can be read and has been caught up with. */
  open: LogReader | undefined;
  status = "not held";

  constructor(
    readonly salt: number,
    private readonly listener: LogListener,
    private readonly surroundings: Surroundings,
  ) {}

  get isUsable(): boolean {
    return this.status === "ready" || isUsable(this.status as TableLayout["status"]);
  }

  /** Returns whether anything differs. */
  setLayout(layout: { head: number; status: string } | undefined): boolean {
    const { words, records, dependencies } = this.surroundings;
    const status = layout?.status ?? "not held";
    if (layout?.head === this.log?.head && status === this.status) return false;
    if (layout?.head !== this.log?.head) this.log = layout && new LogReader(layout.head, words, records);
    this.status = status;
    this.open = undefined;
    dependencies.changed(this.salt ^ Part.status);
    return true;
  }

  /** Does at once what is left to replay. From then on each `catchUp` includes the log. */
  finish(): LogReader | undefined {
    if (!this.log || !this.isUsable) return undefined;
    this.log.replay();
    this.log.listener = this.listener;
    return (this.open = this.log);
  }
}

export const saltOf = ({ seed }: Surroundings, table: string, index = "") => hashText(hashText(seed, table), index);

/** Brings a table's log and those of its indexes to one commit. Logs that no read rests on are only aimed at it. */
export function advance(words: Int32Array, table: LogReader, logs: readonly LogReader[]): void {
  const commits = table.head / 4 + Head.commits;
  let commit: number;
  do {
    commit = Atomics.load(words, commits);
    for (const log of logs) log.aim(commit);
  } while (commit !== Atomics.load(words, commits));
  for (const log of logs) if (log.listener) log.replay();
}
