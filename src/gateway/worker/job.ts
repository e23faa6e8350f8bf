import { verdictAnswer } from "../../admission/answers.ts";
import type { ReviewVersion } from "../../admission/response.ts";
import type { PolicyResult } from "../../admission/result.ts";
import type { Link, Supervisor } from "../../admission/supervisor.ts";
import type { Verdict } from "../../admission/verdict.ts";
import type { PolicyCode } from "../../plan/spec.ts";
import { countPass, countResult } from "../../telemetry/worker-tally.ts";
import type { DecisionBudget } from "../decisions/budget.ts";
import { isNotable } from "../decisions/decision.ts";
import type { Task } from "../pool/activity.ts";
import type { Claim, QueueConsumer } from "../pool/queue-consumer.ts";
import { Standing } from "../pool/seats.ts";
import { NO_POLICY } from "../pool/shared-queue.ts";
import type { Blame } from "./blame.ts";
import type { Prepared, WorkerSeat } from "./briefings.ts";
import type { Outbox } from "./outbox.ts";
import type { Original } from "../../admission/baseline.ts";
import type { Touches } from "../../admission/unread.ts";
import { RouteBit } from "../pool/route-ids.ts";

/** A review in the hands of one policy, or of none. What that starts, such as a timer, stays its own. */
export interface Turn extends Task {
  readonly job: Job;
  readonly seat: WorkerSeat | undefined;
}

export interface Desk {
  readonly queue: QueueConsumer;
  readonly blame: Blame<Turn>;
  readonly outbox: Outbox;
  readonly decisions: DecisionBudget;
  readonly onError: (policy: PolicyCode | undefined, error: unknown) => void;
}

/** One claimed request, judged by one plan from start to end. */
export class Job implements Supervisor {
  readonly deadlineMs: number;
  /** The policy that ran last. */
  seat: WorkerSeat | undefined;
  answered = false;
  /** Set once the body has been parsed. */
  envelope: { readonly version: ReviewVersion; readonly uid: string } | undefined;
  fallback: Verdict | undefined;
  original: Original | undefined;
  readonly touches: Touches;
  /** For the decision log. */
  notable: PolicyResult[] | undefined;

  constructor(
    readonly claim: Claim,
    readonly prepared: Prepared,
    private readonly desk: Desk,
  ) {
    this.deadlineMs = claim.deadlineMs;
    this.touches = { reader: claim.route & RouteBit.validates ? 2 : 1, areLearnt: true, areMade: false };
    this.#turnTo(undefined);
  }

  enter(link: Link): boolean {
    const next = this.seat?.next;
    const seat = next?.link === link ? next : this.prepared.seatOf(link.name);
    if (this.desk.queue.isAnyCrowded && seat.standing[Standing.isCrowded]) return false;
    this.desk.queue.notePolicy(this.claim, seat.id);
    this.#turnTo(seat);
    return true;
  }

  record(result: PolicyResult): void {
    const { counts, link } = this.seat?.link === result.policy ? this.seat : this.prepared.seatOf(result.policy.name);
    countResult(counts, result);
    if (result.fault === "error") this.desk.onError(link, result.error);
    if (isNotable(result)) this.note(result);
  }

  recordPass(ms: number): void {
    countPass((this.seat as WorkerSeat).counts, ms);
  }

  note(result: PolicyResult): void {
    if (this.desk.decisions.isOn) (this.notable ??= []).push(result);
  }

  fallBackOn(verdict: Verdict): void {
    this.fallback = verdict;
    if (this.envelope)
      this.desk.outbox.addFallback(this, verdictAnswer(this.envelope.version, this.envelope.uid, verdict));
  }

  isWanted(): boolean {
    return !this.answered && this.desk.queue.holds(this.claim);
  }

  claimWrite(): boolean {
    return !this.answered && this.desk.queue.markWritten(this.claim);
  }

  #turnTo(seat: WorkerSeat | undefined): void {
    const { slot, generation } = this.claim;
    this.seat = seat;
    this.desk.blame.turnTo({ slot, generation, policy: seat?.id ?? NO_POLICY, job: this, seat });
  }
}
