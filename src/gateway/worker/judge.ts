// From a raw body to a finished answer.
import { failureAnswer, verdictAnswer, type Answer } from "../../admission/answers.ts";
import { asciiJson } from "../../admission/ascii-json.ts";
import { beginChain, type Walk } from "../../admission/chain.ts";
import { InvalidReview, parseRawReview, textOf, type Review } from "../../admission/parse-review.ts";
import { REVIEW_VERSIONS } from "../../admission/response.ts";
import { thrownResult } from "../../admission/result.ts";
import type { Route } from "../../admission/routes.ts";
import { skipOf } from "../../admission/skipping.ts";
import type { ChainOptions, Link } from "../../admission/supervisor.ts";
import { faultVerdict, timeoutVerdict, type Verdict } from "../../admission/verdict.ts";
import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Tap } from "../../recording/tap.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { SnapshotReader } from "../../snapshot/reader.ts";
import { decisionsOf, subjectOf } from "../decisions/decision.ts";
import { isApart } from "../pool/lanes.ts";
import { phaseOfRoute, RouteBit } from "../pool/route-ids.ts";
import { laneOf } from "../pool/seats.ts";
import type { WorkerSeat } from "./briefings.ts";
import type { Desk, Job, Turn } from "./job.ts";
import type { Ruling } from "./outbox.ts";
import { ParsedOriginal } from "./original.ts";
import { Marcher } from "./squad.ts";
import type { Trail } from "../../admission/trail.ts";

const WITHOUT_TRIALS: ChainOptions = { substitute: (link) => (link.mode === "enforce" ? link : undefined) };
const UNVERIFIED = "a caller that is not known to be the API server got a dry run: see --client-ca";

function parseFor(job: Job): Review {
  const { claim, prepared, touches } = job;
  const onTrail = (trail: Trail) => (job.original = new ParsedOriginal(claim.body, trail, touches));
  const isChecked = prepared.hasUsersValidators && phaseOfRoute(claim.route) === "validate";
  return parseRawReview(claim.body, isChecked ? onTrail : undefined, prepared.leavesUnread ? touches : undefined);
}

export class Judge {
  tap: Tap | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly reader: SnapshotReader,
  ) {}

  /** Never throws or rejects. */
  rule(job: Job): Ruling | Promise<Ruling> | Marcher {
    const { claim, prepared } = job;
    const { queue } = this.desk;
    let review: Review;
    try {
      review = parseFor(job);
    } catch (error) {
      return failureAnswer("invalid", 400, error instanceof InvalidReview ? error.message : "the body cannot be read");
    }
    const { version, request } = review;
    const { uid } = request;
    job.envelope = { version, uid };
    queue.noteEnvelope(claim, REVIEW_VERSIONS.indexOf(version), uid);
    try {
      this.reader.catchUp();
      const route = prepared.route(claim.route);
      const apart = queue.isAnyApart && !isApart(queue.lane) ? this.#neededApart(job, request) : undefined;
      if (apart?.mode === "enforce") return this.#handBack(job, apart);
      if (claim.route & RouteBit.isUnverified) this.#keepFromWriting(job, route, request);
      const walk = beginChain(route, request, prepared.engine, job, apart && WITHOUT_TRIALS);
      if (!walk.reachesCel()) return this.#finish(job, review, walk, apart);
      return new Marcher(job, walk, () => this.#finish(job, review, walk, apart));
    } catch (error) {
      return this.#failure(error, review, job, job.seat);
    }
  }

  /** An error that no hook returned: from a timer, say. Returns the refusal, where it belongs to a request. */
  stray(error: unknown, turn: Turn | undefined): Answer | undefined {
    if (turn?.job.isWanted()) return this.#failure(error, parseRawReview(turn.job.claim.body), turn.job, turn.seat);
    this.desk.onError(turn?.seat?.link, error);
    return undefined;
  }

  #finish(job: Job, review: Review, walk: Walk, apart: Link | undefined): Ruling | Promise<Ruling> {
    const { uid } = job.envelope as { uid: string };
    const conclude = (verdict: Verdict): Ruling => {
      if (!apart || !verdict.allowed) return this.#answer(job, review, uid, verdict);
      job.fallBackOn(verdict);
      return this.#handBack(job, apart);
    };
    try {
      const verdict = walk.go();
      return verdict instanceof Promise
        ? verdict.then(conclude).catch((error) => this.#failure(error, review, job, job.seat))
        : conclude(verdict);
    } catch (error) {
      return this.#failure(error, review, job, job.seat);
    }
  }

  #handBack({ claim, prepared }: Job, { name }: Link): Ruling {
    const { id } = prepared.seatOf(name);
    this.desk.queue.notePolicy(claim, id);
    return id;
  }

  #keepFromWriting(job: Job, route: Route<Link>, request: AdmissionRequest): void {
    const writer = route.stepsFor(request).find(({ owner }) => owner.mode === "enforce" && owner.writes.length > 0);
    if (!writer || request.dryRun) return;
    request.dryRun = true;
    job.original = undefined;
    job.touches.areLearnt = false;
    writer.owner.scope.report(UNVERIFIED);
  }

  #neededApart({ claim, prepared }: Job, request: AdmissionRequest): Link | undefined {
    const route = prepared.route(claim.route);
    for (const step of route.stepsFor(request, prepared.engine.namespace)) {
      const seat = prepared.seatOf(step.owner.name);
      if (isApart(laneOf(seat)) && !skipOf(step, route.phase, request, prepared.engine.namespace)) return step.owner;
    }
    return undefined;
  }

  #decide(job: Job, request: AdmissionRequest, { allowed }: Verdict): void {
    const { decisions: budget, outbox } = this.desk;
    const isSampled = allowed && budget.draw() && budget.take(false);
    if ((!job.notable && !isSampled) || !job.isWanted()) return;
    const logged =
      job.notable?.filter(({ outcome }) => budget.take(outcome === "refused" || outcome === "failed")) ?? [];
    const decisions = logged.length > 0 ? decisionsOf(request, logged) : [];
    if (isSampled) decisions.push({ decision: "allowed", ...subjectOf(request) });
    if (decisions.length > 0) outbox.addDecisions(job, asciiJson(decisions));
  }

  /** Programs call `/mutate` and `/validate` themselves, and get the warnings of users' plugins word for word. */
  #signedForRoute({ claim, prepared }: Job, verdict: Verdict): Verdict {
    if (prepared.route(claim.route) !== prepared.wholePhase(claim.route)) return verdict;
    const signer = (name?: string) => (name && prepared.seatOf(name).link.origin === "module" ? undefined : name);
    return { ...verdict, warnedBy: verdict.warnedBy?.map(signer) };
  }

  #failure(error: unknown, review: Review, job: Job, seat: WorkerSeat | undefined): Answer {
    this.desk.onError(seat?.link, error);
    if (seat) job.note(thrownResult(seat.link, job.prepared.route(job.claim.route).phase, error));
    const verdict = job.fallback ?? faultVerdict("error", seat?.link.name, `failed: ${messageOf(error)}`);
    return this.#answer(job, review, review.request.uid, verdict);
  }

  #answer(job: Job, { version, request }: Review, uid: string, verdict: Verdict): Answer {
    job.touches.areLearnt = false;
    this.#decide(job, request, verdict);
    const { fault = "error", code = 500, message = "" } = verdict.refusal ?? {};
    // A trial's webhook ignores a failed call, but not a refusal.
    if (!verdict.allowed && job.claim.route & RouteBit.isTrial) return failureAnswer(fault, code, message);
    const answer = verdictAnswer(version, uid, verdict.warnings ? this.#signedForRoute(job, verdict) : verdict);
    // Before the deadline, another worker has an unwanted request or its caller has gone. After it, the front has answered.
    if (!this.tap?.draw() || (!job.isWanted() && nowMs() < job.deadlineMs)) return answer;
    const { claim, prepared } = job;
    const plugin = verdict.refusal?.plugin ?? job.seat?.link.name;
    this.tap.add({
      request,
      plugin,
      body: textOf(claim.body),
      route: prepared.route(claim.route),
      whole: prepared.wholePhase(claim.route),
      answer: job.isWanted() ? answer : verdictAnswer(version, uid, job.fallback ?? timeoutVerdict(plugin)),
    });
    return answer;
  }
}
