// From a raw body to a finished answer.
import { failureAnswer, verdictAnswer, type Answer } from "../../admission/answers.ts";
import { runChain } from "../../admission/chain.ts";
import { InvalidReview, parseReview, type Review } from "../../admission/parse-review.ts";
import { REVIEW_VERSIONS } from "../../admission/response.ts";
import { skipOf } from "../../admission/skipping.ts";
import { faultVerdict, timeoutVerdict, type Verdict } from "../../admission/verdict.ts";
import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Tap } from "../../recording/tap.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { SnapshotReader } from "../../snapshot/reader.ts";
import { isApart } from "../pool/lanes.ts";
import { laneOf } from "../pool/seats.ts";
import type { WorkerSeat } from "./briefings.ts";
import type { Desk, Job, Turn } from "./job.ts";

/** A number is the seat of a policy that the review needs, and that runs in another lane. */
export type Ruling = Answer | number;

export class Judge {
  tap: Tap | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly reader: SnapshotReader,
  ) {}

  /** Never throws or rejects. */
  rule(job: Job): Ruling | Promise<Answer> {
    const { claim, prepared } = job;
    const { queue } = this.desk;
    let review: Review;
    try {
      review = parseReview(claim.body);
    } catch (error) {
      return failureAnswer("invalid", 400, error instanceof InvalidReview ? error.message : "the body cannot be read");
    }
    const { version, request } = review;
    const { uid } = request;
    const encode = (verdict: Verdict) => this.#answer(job, review, uid, verdict);
    queue.noteEnvelope(claim, REVIEW_VERSIONS.indexOf(version), uid);
    try {
      this.reader.catchUp();
      const apart = isApart(queue.lane) ? undefined : this.#neededApart(job, request);
      if (apart) return (queue.notePolicy(claim, apart.id), apart.id);
      const verdict = runChain(prepared.route(claim.route), request, prepared.engine.namespace, job);
      return verdict instanceof Promise
        ? verdict.then(encode).catch((error) => this.#failure(error, review, job, job.seat))
        : encode(verdict);
    } catch (error) {
      return this.#failure(error, review, job, job.seat);
    }
  }

  /** An error that no hook returned: from a timer, say. Returns the refusal, where it belongs to a request. */
  stray(error: unknown, turn: Turn | undefined): Answer | undefined {
    if (turn?.job.isWanted()) return this.#failure(error, parseReview(turn.job.claim.body), turn.job, turn.seat);
    this.desk.onError(turn?.seat?.link, error);
    return undefined;
  }

  #neededApart({ claim, prepared }: Job, request: AdmissionRequest): WorkerSeat | undefined {
    const route = prepared.route(claim.route);
    for (const step of route.stepsFor(request)) {
      const seat = prepared.seatOf(step.owner.name);
      if (isApart(laneOf(seat)) && !skipOf(step, route.phase, request, prepared.engine.namespace)) return seat;
    }
    return undefined;
  }

  #failure(error: unknown, review: Review, job: Job, seat: WorkerSeat | undefined): Answer {
    this.desk.onError(seat?.link, error);
    const verdict = faultVerdict("error", seat?.link.name, `failed: ${messageOf(error)}`);
    return this.#answer(job, review, review.request.uid, verdict);
  }

  #answer(job: Job, { version, request }: Review, uid: string, verdict: Verdict): Answer {
    const answer = verdictAnswer(version, uid, verdict);
    // Before the deadline, another worker has an unwanted request or its caller has gone. After it, the front has answered.
    if (!this.tap?.draw() || (!job.isWanted() && nowMs() < job.deadlineMs)) return answer;
    const { claim, prepared } = job;
    const plugin = verdict.refusal?.plugin ?? job.seat?.link.name;
    this.tap.add({
      request,
      plugin,
      body: claim.body,
      route: prepared.route(claim.route),
      whole: prepared.wholePhase(claim.route),
      answer: job.isWanted() ? answer : verdictAnswer(version, uid, timeoutVerdict(plugin)),
    });
    return answer;
  }
}
