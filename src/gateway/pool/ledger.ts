// The front's record of every request that the pool has taken. Each leaves it exactly once.
import { failureAnswer, overloadAnswer, verdictAnswer, type Answer } from "../../admission/answers.ts";
import { REVIEW_VERSIONS } from "../../admission/response.ts";
import type { Verdict } from "../../admission/verdict.ts";
import { nowMs } from "../../base/clock.ts";
import { Arena } from "./arena.ts";
import { LARGE_BYTES } from "./lanes.ts";
import { QueueProducer, type SlotContent } from "./queue-producer.ts";
import { RouteBit } from "./route-ids.ts";
import { createQueueMemory, type QueueMemory } from "./shared-queue.ts";

/** A request that is waiting for its answer. */
export interface Caller {
  readonly deadlineMs: number;
  /** The connection has closed. */
  readonly isGone: boolean;
  readonly connection: object;
  readonly url: string;
  readonly traceparent: string | undefined;
  respond(answer: Answer): void;
  abandon(): void;
}

export interface Entry extends SlotContent {
  readonly caller: Caller;
  readonly slot: number;
  generation: number;
  lane: number;
  /** Workers that ended while running this request, outside any plugin. */
  crashes: number;
  /** The enforcing policies have admitted it with this. */
  fallback: Answer | undefined;
}

/** The rest of the room is kept for small bodies. */
const LARGE_SHARE = 7 / 8;

const TOO_MANY_REQUESTS = overloadAnswer("its queue is at limits.maxQueuedRequests");
const TOO_MANY_BYTES = overloadAnswer("its queue is at limits.maxQueuedMiB");

export class Ledger {
  readonly memory: QueueMemory;
  readonly queue: QueueProducer;
  readonly #arena: Arena;
  readonly #entries: (Entry | undefined)[] = [];
  readonly #freeSlots: number[] = [];
  maxRequests = 0;
  largeBytes = 0;
  /** Hears of each request that is ended without a worker. `body` works only during the call. */
  onFault: ((caller: Caller, verdict: Verdict, uid: string, body: () => string | undefined) => void) | undefined;

  constructor(
    readonly maxBytes: number,
    private readonly onTimeout: (policy: number) => void,
  ) {
    this.memory = createQueueMemory(maxBytes);
    this.queue = new QueueProducer(this.memory);
    this.#arena = new Arena(maxBytes);
  }

  get size(): number {
    return this.#entries.length - this.#freeSlots.length;
  }

  get bytes(): number {
    return this.#arena.usedBytes;
  }

  /** Copies the body into shared memory and stages it, or returns the refusal. */
  add(caller: Caller, route: number, chunks: readonly Buffer[], length: number, lane: number): Entry | Answer {
    if (this.size >= this.maxRequests || this.queue.ring(lane).isFull) return TOO_MANY_REQUESTS;
    const isLarge = length >= LARGE_BYTES;
    if (isLarge && this.largeBytes > 0 && this.largeBytes + length > this.maxBytes * LARGE_SHARE) return TOO_MANY_BYTES;
    const offset = this.#arena.allocate(length);
    if (offset === undefined) return TOO_MANY_BYTES;
    if (isLarge) this.largeBytes += length;
    let end = offset;
    for (const chunk of chunks) {
      // `set` and `copy` write to shared memory a byte at a time unless both ends are aligned. This is one memcpy.
      this.queue.bodies.fill(chunk, end, end + chunk.length);
      end += chunk.length;
    }
    const slot = this.#freeSlots.pop() ?? this.#entries.length;
    const entry = {
      caller,
      slot,
      generation: 0,
      crashes: 0,
      fallback: undefined,
      offset,
      length,
      route,
      deadlineMs: caller.deadlineMs,
      lane,
      queuedMs: nowMs(),
    };
    entry.generation = this.queue.stage(slot, entry);
    return (this.#entries[slot] = entry);
  }

  /** `undefined` if that run of the request is over. */
  find(slot: number, generation: number): Entry | undefined {
    const entry = this.#entries[slot];
    return entry?.generation === generation ? entry : undefined;
  }

  all(): Entry[] {
    return this.#entries.filter((entry) => entry !== undefined);
  }

  claimedBy(worker: number): Entry[] {
    return this.all().filter(({ slot }) => this.queue.workerOf(slot) === worker);
  }

  oldestQueued(lane: number): Entry | undefined {
    const slot = this.queue.oldestQueued(lane);
    return slot === undefined ? undefined : this.#entries[slot];
  }

  /** False if the review has written to the cluster, and so must not run twice. */
  requeue(entry: Entry, lane = entry.lane): boolean {
    const generation = this.queue.requeue(entry.slot, lane);
    if (generation !== undefined) Object.assign(entry, { generation, lane });
    return generation !== undefined;
  }

  answer(entry: Entry, answer: Answer): void {
    if (answer.outcome === "timeout" && !entry.caller.isGone) this.onTimeout(this.queue.policyOf(entry.slot));
    this.#remove(entry);
    entry.caller.respond(answer);
  }

  /**
   * As an AdmissionReview wherever the uid is known, since a failure policy of Ignore would admit on an HTTP error.
   * That is what a trial's webhook should do.
   */
  refuse(entry: Entry, verdict: Verdict): void {
    const { version, uid } = this.queue.notes(entry.slot);
    const { fault = "error", code = 500, message = "" } = verdict.refusal ?? {};
    const { caller, offset, length } = entry;
    const body = () =>
      uid && length < LARGE_BYTES ? this.queue.bodies.toString("utf8", offset, offset + length) : undefined;
    this.onFault?.(caller, verdict, uid ?? "", body);
    if (entry.fallback && fault === "timeout") this.onTimeout(this.queue.policyOf(entry.slot));
    if (entry.fallback) return this.answer(entry, entry.fallback);
    const known = entry.route & RouteBit.isTrial ? undefined : REVIEW_VERSIONS[version];
    this.answer(entry, uid && known ? verdictAnswer(known, uid, verdict) : failureAnswer(fault, code, message));
  }

  abandon(entry: Entry): void {
    this.#remove(entry);
    entry.caller.abandon();
  }

  #remove({ slot, offset, length }: Entry): void {
    this.queue.free(slot);
    if (length >= LARGE_BYTES) this.largeBytes -= length;
    this.#arena.release(offset, length);
    this.#entries[slot] = undefined;
    this.#freeSlots.push(slot);
  }
}
