import { EventEmitter } from "node:events";
import { nowMs } from "../base/clock.ts";
import type { ClusterSource, WatchSink } from "../cluster/api.ts";
import { messageOf } from "../base/errors.ts";
import type { StoredObject } from "../kube/objects.ts";
import type { Logger } from "../base/log.ts";
import type { TableLayout } from "../snapshot/layout.ts";
import { isUsable, type TableStatus } from "../snapshot/memory.ts";
import type { SnapshotWriter } from "../snapshot/writer.ts";

/** How long a table that did not fit waits before it is listed again. */
const REFILL_AFTER_MS = 30_000;

export interface TableReport {
  readonly resource: string;
  readonly status: TableStatus;
  /** The last trouble, while it lasts. */
  readonly cause: string | undefined;
  readonly objects: number;
  /** Since the API server last showed that the table is current. */
  readonly ageSeconds: number;
}

interface FeedEvents {
  /** The snapshot now shows this version of the object, or its deletion. */
  object: [object: StoredObject];
  /** The snapshot now shows a list that began at this time. */
  listed: [startedMs: number];
  status: [];
}

export interface FeedOptions {
  readonly source: ClusterSource;
  readonly writer: SnapshotWriter;
  readonly maxStaleSeconds: number;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** Keeps one table filled from its watch, and knows how far it can be trusted. */
export class Feed extends EventEmitter<FeedEvents> {
  readonly #options: FeedOptions;
  #status: TableStatus = "syncing";
  #cause: string | undefined;
  #freshMs = nowMs();

  constructor(
    readonly table: TableLayout,
    options: FeedOptions,
  ) {
    super();
    this.setMaxListeners(0);
    this.#options = options;
    this.#watch();
  }

  /** Also notices staleness, so it must be called regularly. */
  report(): TableReport {
    const { source, writer, maxStaleSeconds } = this.#options;
    const ageSeconds = source.live ? (nowMs() - this.#freshMs) / 1000 : 0;
    if (isUsable(this.#status) && ageSeconds > maxStaleSeconds)
      this.#setStatus("stale", this.#cause ?? "the watch is silent");
    const objects = writer.held(this.table).size;
    return { resource: this.table.label, status: this.#status, cause: this.#cause, objects, ageSeconds };
  }

  #watch(): void {
    const { source, writer, maxStaleSeconds, signal } = this.#options;
    const { table } = this;
    const watch = new AbortController();
    // A table that missed a change is wrong until it has been listed again.
    const guarded = (change: () => void) => {
      if (watch.signal.aborted) return;
      try {
        change();
      } catch (error) {
        watch.abort();
        this.#setStatus("full", messageOf(error));
        setTimeout(() => signal.aborted || this.#watch(), REFILL_AFTER_MS).unref();
      }
    };
    const changed = (verb: "put" | "delete") => (object: StoredObject) =>
      guarded(() => {
        writer[verb](table, object);
        this.emit("object", object);
      });

    const sink: WatchSink = {
      replace: () => {
        const startedMs = nowMs();
        const list = writer.replace(table);
        return {
          add: (page) => guarded(() => list.add(page)),
          commit: () =>
            guarded(() => {
              list.commit();
              this.#confirm("synced");
              this.emit("listed", startedMs);
            }),
        };
      },
      put: changed("put"),
      delete: changed("delete"),
      fresh: () =>
        guarded(() =>
          this.#confirm(this.#status === "stale" || this.#status === "forbidden" ? "synced" : this.#status),
        ),
      trouble: (trouble, cause) =>
        guarded(() => {
          if (trouble !== "absent") return this.#setStatus(trouble === "forbidden" ? trouble : this.#status, cause);
          writer.replace(table).commit();
          this.#confirm("absent");
        }),
    };
    source.watch(table.kind, sink, {
      metadataOnly: table.fields?.every((field) => field.startsWith("metadata.")) ?? false,
      // Several watches must fit in the bound, so that one lost watch is replaced well before it.
      timeoutSeconds: Math.max(1, Math.min(60, Math.floor(maxStaleSeconds / 4))),
      signal: AbortSignal.any([signal, watch.signal]),
    });
  }

  #confirm(status: TableStatus): void {
    this.#freshMs = nowMs();
    this.#setStatus(status, undefined);
  }

  #setStatus(status: TableStatus, cause: string | undefined): void {
    this.#cause = cause;
    if (status === this.#status) return;
    const level = isUsable(status) ? (this.#status === "syncing" && status === "synced" ? "debug" : "info") : "warn";
    this.#options.log[level]({ resource: this.table.label, status, cause }, "a watched kind changed status");
    this.#status = status;
    this.#options.writer.setStatus(this.table, status);
    this.emit("status");
  }
}
