import { EventEmitter } from "node:events";
import { messageOf } from "../../base/errors.ts";
import type { ClusterSource } from "../../cluster/api.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { isUsable } from "../../snapshot/layout.ts";
import { coversFields, tableLabel, type KindNeed } from "../../snapshot/needs.ts";
import type { FunctionOf } from "./held-index.ts";
import { Intake } from "./intake.ts";
import { createSink } from "./sink.ts";
import { Standing } from "./standing.ts";
import { Store, type StoreOptions } from "./store.ts";

/** How long what did not fit waits before it is tried again. */
const [FIRST_REFILL_MS, LAST_REFILL_MS] = [2000, 30_000];

interface FeedEvents {
  /** The snapshot now shows this version of the object, or its deletion. */
  object: [object: StoredObject];
  /** The snapshot now shows a list that began at this time, or will answer no read until it does. */
  listed: [startedMs: number];
}

export interface FeedOptions extends StoreOptions {
  readonly source: ClusterSource;
  readonly maxStaleSeconds: () => number;
}

/** Keeps one table filled from its watch. */
export class Feed extends EventEmitter<FeedEvents> {
  readonly label: string;
  readonly standing: Standing;
  readonly #options: FeedOptions;
  #intake: Intake;
  #watching: AbortController | undefined;
  #refill: { timer: NodeJS.Timeout; run: () => void } | undefined;
  #refillMs = FIRST_REFILL_MS;

  /** It starts at the first `hold`. */
  constructor(
    public need: KindNeed,
    private functionOf: FunctionOf,
    options: FeedOptions,
  ) {
    super();
    this.setMaxListeners(0);
    this.label = tableLabel(need);
    this.#options = { ...options, log: options.log.child({ resource: this.label }) };
    this.standing = new Standing(this.#options.log, options.onLayout);
    this.#intake = this.#createIntake();
  }

  get store(): Store {
    return this.#intake.store;
  }

  hold(need: KindNeed, functionOf: FunctionOf): void {
    const isWider = !coversFields(this.need.fields, need.fields);
    [this.need, this.functionOf] = [need, functionOf];
    this.store.hold(need, functionOf);
    this.#intake.buildIndexes();
    if (this.#watching ? isWider : !this.#refill) this.watch();
  }

  get staleInMs(): number {
    const { source, maxStaleSeconds } = this.#options;
    return source.live && isUsable(this.standing.status)
      ? (maxStaleSeconds() - this.standing.ageSeconds) * 1000
      : Infinity;
  }

  /** Must be called regularly. */
  checkAge(): void {
    const { standing } = this;
    if (this.staleInMs < 0) standing.set("stale", standing.cause ?? "the watch is silent", standing.isRefused);
  }

  /** Gives up memory: that of the indexes that are being added if there are any, or else the table's. */
  shed(cause: string): void {
    const growing = [...this.store.indexes.values()].filter((it) => it.writer.status === "building" && it.builtTo > 0);
    if (growing.length === 0 || this.#refill) return this.#empty(cause);
    for (const index of growing) index.break(cause);
    this.#refillLater(() => {
      for (const index of growing) index.startOver();
      this.#intake.buildIndexes();
    });
  }

  /** Tries again at once what did not fit. */
  refill(): void {
    const refill = this.#refill;
    this.#refill = undefined;
    clearTimeout(refill?.timer);
    refill?.run();
  }

  /** The next layout must no longer name its table. */
  close(): void {
    this.stop();
    this.store.close();
    this.emit("listed", Infinity);
  }

  stop(): void {
    clearTimeout(this.#refill?.timer);
    this.#watching?.abort();
    this.#refill = this.#watching = undefined;
  }

  /** Lists the kind, in place of the watch that it has. */
  watch(): void {
    const { source, maxStaleSeconds } = this.#options;
    const { apiVersion, kind, resource, namespace, selector, fields } = this.need;
    this.#watching?.abort();
    const { signal } = (this.#watching = new AbortController());
    const sink = createSink(this.#intake, this.standing, signal, (startedMs) => this.emit("listed", startedMs));
    source.watch({ apiVersion, kind, resource, namespace, selector }, sink, {
      metadataOnly: fields?.every((field) => field.startsWith("metadata.")) ?? false,
      // Several watches must fit in the bound, so that one lost watch is replaced well before it.
      get timeoutSeconds() {
        return Math.max(1, Math.min(60, Math.floor(maxStaleSeconds() / 4)));
      },
      signal,
    });
  }

  #createIntake(): Intake {
    return new Intake(new Store(this.need, this.#options), {
      fetch: (name, namespace) => this.#options.source.get(this.need, name, namespace),
      onShown: (changes) => changes.forEach(({ object }) => this.emit("object", object)),
      // A table that missed a change is wrong until it has been listed again.
      onFailure: (error) => this.#empty(messageOf(error)),
    });
  }

  #empty(cause: string): void {
    // First, so that no layout lacks the indexes: readers would stop following them.
    this.standing.set("full", cause, true);
    this.close();
    this.#intake = this.#createIntake();
    this.#refillLater(() => this.watch());
    this.hold(this.need, this.functionOf);
  }

  #refillLater(run: () => void): void {
    this.#refill = { run, timer: setTimeout(() => this.refill(), this.#refillMs).unref() };
    this.#refillMs = Math.min(LAST_REFILL_MS, this.#refillMs * 2);
  }
}
