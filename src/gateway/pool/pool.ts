import { OUTCOMES, overloadAnswer, type Outcome } from "../../admission/answers.ts";
import { CROWDED, faultVerdict, timeoutVerdict } from "../../admission/verdict.ts";
import { nowMs } from "../../base/clock.ts";
import type { Config } from "../../plan/config/schema.ts";
import { hasModules, type Plan } from "../../plan/plan.ts";
import type { ReviewMetrics } from "../../telemetry/review-metrics.ts";
import type { DecisionLog } from "../decisions/log.ts";
import { Crew, workerIdsFor, type CrewOptions } from "./crew.ts";
import { Crowding } from "./crowding.ts";
import { Dispatcher } from "./dispatcher.ts";
import { isApart, LANES, LARGE_BYTES, LARGE_LANE, MAIN_LANE } from "./lanes.ts";
import { Ledger, type Caller, type Entry } from "./ledger.ts";
import { ANSWER_FIELDS, DECISIONS, FALLBACK, HANDED_BACK, type AnswerBatch } from "./answer-batch.ts";
import type { Workplace } from "./protocol.ts";
import { laneOf, Seats, Standing } from "./seats.ts";
import { Shedder } from "./shedder.ts";
import { LOOK_MS } from "./thread.ts";

/** Between looks while there is no review. Only a user's code does anything then, from a timer of its own. */
const [WARY_REST_MS, REST_MS] = [500, 5000];
const QUIET_MS = 1000;
const LARGE_LANE_LINGERS_MS = 60_000;
const TOO_SLOW = overloadAnswer("its queue is longer than it can work off in limits.maxQueueWaitMs");

export interface PoolOptions extends Pick<CrewOptions, "workers" | "connect" | "log" | "onReplaced"> {
  readonly workplace: Omit<Workplace, "queue" | "decisions">;
  readonly decisions: DecisionLog;
  readonly maxBytes: number;
  readonly metrics: ReviewMetrics;
}

/** Takes raw bodies and answers each exactly once: with a worker's verdict, or with a refusal by its deadline. */
export class Pool {
  readonly crew: Crew;
  readonly ledger: Ledger;
  readonly seats: Seats;
  /** A rehearsal puts its own here. */
  batches: Pick<ReviewMetrics, "batched">;
  readonly #options: PoolOptions;
  readonly #crowding: Crowding;
  readonly #dispatcher: Dispatcher;
  readonly #shedders = LANES.map(() => new Shedder());
  #watchdog = setInterval(() => this.#look(), LOOK_MS);
  #isResting = false;
  #restMs = REST_MS;
  #largeMs = -Infinity;

  constructor(options: PoolOptions) {
    const { workers, maxBytes, log } = options;
    const ledger = new Ledger(maxBytes, (policy) =>
      options.metrics.timeouts.inc({ plugin: seats.get(policy)?.policy.name ?? "" }),
    );
    const seats: Seats = new Seats(workerIdsFor(workers), log, ledger.queue);
    const workplace = { ...options.workplace, queue: ledger.memory, decisions: options.decisions.budget.buffer };
    ledger.onFault = (...fault) => options.decisions.addFault(...fault);
    this.#options = options;
    this.batches = options.metrics;
    this.seats = seats;
    this.ledger = ledger;
    this.#crowding = new Crowding(ledger, seats, log);
    this.#dispatcher = new Dispatcher(
      ledger,
      (size) => this.batches.batched(size),
      (batch) => this.#deliver(batch),
    );
    this.crew = new Crew({ ...options, ledger, seats, workplace, onAnswers: (batch) => this.#deliver(batch) });
  }

  /** The crew must have been prepared for the plan. Every request that a worker claims from now on is judged by it. */
  enact(plan: Plan, { maxQueuedRequests, maxQueueWaitMs }: Config["limits"]): void {
    this.ledger.maxRequests = maxQueuedRequests;
    for (const shedder of this.#shedders) shedder.maxWaitMs = maxQueueWaitMs;
    this.#restMs = hasModules(plan.policies) ? WARY_REST_MS : REST_MS;
    this.#setPace(false);
    this.seats.enact(plan);
    this.crew.enact();
    this.ledger.queue.enact(plan.version);
  }

  submit(caller: Caller, route: number, chunks: readonly Buffer[], length: number): void {
    this.#crowding.relax();
    // Lone reviews come and go without ending the rest.
    if (this.#isResting) this.#options.decisions.look(nowMs());
    const lane = length < LARGE_BYTES ? MAIN_LANE : this.#laneForLarge();
    const added = this.#isExcess(lane) ? TOO_SLOW : this.ledger.add(caller, route, chunks, length, lane);
    if (!("slot" in added)) return caller.respond(added);
    if (lane === MAIN_LANE) this.#dispatcher.add(added);
    else this.ledger.queue.ring(lane).publish(1);
    if (this.#isResting && this.ledger.size > 0) this.#setPace(false);
  }

  /** Resolves once the crew can judge by the plan. */
  prepare(...briefing: Parameters<Crew["prepare"]>): Promise<void> {
    this.#setPace(false);
    return this.crew.prepare(...briefing);
  }

  async close(): Promise<void> {
    this.#isResting = false;
    clearInterval(this.#watchdog);
    for (const entry of this.ledger.all()) this.ledger.refuse(entry, timeoutVerdict(undefined));
    await this.crew.close();
  }

  /** A lone large body need not wait for a worker to start, and only one at a time holds up the small ones. */
  #laneForLarge(): number {
    this.#largeMs = nowMs();
    return this.ledger.largeBytes > 0 || this.crew.available(LARGE_LANE) > 0 ? LARGE_LANE : MAIN_LANE;
  }

  #isExcess(lane: number): boolean {
    const shedder = this.#shedders[lane] as Shedder;
    return shedder.isOverloaded && this.ledger.queue.ring(lane).waiting >= shedder.allowance;
  }

  #setPace(rests: boolean): void {
    if (rests === this.#isResting) return;
    this.#isResting = rests;
    clearInterval(this.#watchdog);
    this.#watchdog = setInterval(() => this.#look(), rests ? this.#restMs : LOOK_MS);
  }

  #deliver(batch: AnswerBatch): void {
    for (let at = 0; at < batch.length; at += ANSWER_FIELDS) {
      const entry = this.ledger.find(batch[at] as number, batch[at + 1] as number);
      if (!entry) continue;
      const [outcome, status] = [batch[at + 2] as number, batch[at + 3] as number];
      const body = batch[at + 4] as string;
      if (outcome === DECISIONS) this.#options.decisions.add(entry, body);
      else if (outcome === FALLBACK) entry.fallback = { outcome: "allowed", status, body };
      else {
        this.#shedders[entry.lane]?.served(1);
        if (outcome === HANDED_BACK) this.#setApart(entry, status);
        else this.ledger.answer(entry, { outcome: OUTCOMES[outcome] as Outcome, status, body });
      }
    }
  }

  #setApart(entry: Entry, policy: number): void {
    const seat = this.seats.get(policy);
    const lane = seat ? laneOf(seat) : MAIN_LANE;
    const ring = this.ledger.queue.ring(lane);
    if (seat && (seat.standing[Standing.isCrowded] || ring.isFull || this.#isExcess(lane)))
      return this.ledger.refuse(entry, faultVerdict("overloaded", seat.policy.name, CROWDED));
    if (this.ledger.requeue(entry, lane)) ring.publish(1);
    else this.ledger.refuse(entry, faultVerdict("error", undefined, "cannot run a review again after a write"));
  }

  #look(): void {
    const { ledger, crew, seats } = this;
    const now = nowMs();
    for (const entry of ledger.all()) {
      if (entry.caller.isGone) ledger.abandon(entry);
      else if (entry.deadlineMs <= now)
        ledger.refuse(entry, timeoutVerdict(seats.get(ledger.queue.policyOf(entry.slot))?.policy.name));
    }
    this.#crowding.look();
    this.#options.decisions.look(now);
    crew.look((lane) => {
      const ring = ledger.queue.ring(lane);
      // Publishes what the crew has queued again, then wakes any worker that sleeps while another is slow.
      ring.publish(0);
      const queuedMs = ledger.oldestQueued(lane)?.queuedMs;
      if (queuedMs !== undefined) ring.wake();
      this.#shedders[lane]?.look(
        now,
        queuedMs,
        crew.available(lane) < (lane === MAIN_LANE ? this.#options.workers : 1),
      );
      const isInUse = isApart(lane)
        ? seats.countIn(lane) > 0
        : now - this.#largeMs < LARGE_LANE_LINGERS_MS && crew.in(lane).length > 0;
      return { waitedMs: queuedMs === undefined ? undefined : now - queuedMs, isInUse };
    });
    this.#setPace(ledger.size === 0 && now - this.#dispatcher.lastMs > QUIET_MS && crew.isSettled);
  }
}
