import type { MessagePort } from "node:worker_threads";
import { failureAnswer, verdictAnswer, type Answer } from "../../admission/answers.ts";
import { runChain } from "../../admission/chain.ts";
import { InvalidReview, parseReview, type Review } from "../../admission/parse-review.ts";
import { REVIEW_VERSIONS } from "../../admission/response.ts";
import { faultVerdict, type Verdict } from "../../admission/verdict.ts";
import { messageOf } from "../../base/errors.ts";
import { createLogger } from "../../base/log.ts";
import { assemble } from "../../engine/engine.ts";
import { errorLogger } from "../../engine/error-log.ts";
import { planLocally } from "../../plan/local.ts";
import type { PlanSpec } from "../../plan/spec.ts";
import type { TapSetup } from "../../recording/channel.ts";
import { remoteCalls } from "../../services/remote-calls.ts";
import type { SnapshotMemory } from "../../snapshot/memory.ts";
import { SnapshotReader } from "../../snapshot/reader.ts";
import type { Judge, Ticket } from "./loop.ts";

export interface WorkerSetup {
  readonly spec: PlanSpec;
  readonly fingerprint: string;
  readonly snapshot: SnapshotMemory;
  /** Leads to the thread that watches the cluster. */
  readonly clusterPort: MessagePort;
  readonly askApiServer: boolean;
  readonly recording: TapSetup | undefined;
}

/** Builds all that a worker needs to turn a raw body into a finished answer. */
export async function createWorkerJudge(id: number, setup: WorkerSetup): Promise<Judge> {
  const log = createLogger("info");
  const { plan, plugins } = await planLocally(setup.spec);
  const names = plan.policies.map(({ name }) => name);
  const reader = new SnapshotReader(setup.snapshot, id);
  await reader.attach(plan.policies.flatMap(({ needs }) => needs));
  const logError = errorLogger(log);
  const onError = (name: string | undefined, error: unknown) =>
    logError(
      plan.policies.find((it) => it.name === name),
      error,
    );
  const engine = await assemble(plan, {
    reader,
    plugins,
    calls: remoteCalls(setup.clusterPort),
    isLive: setup.askApiServer,
    onReport: (plugin, message) => log.warn({ plugin }, message),
  });
  const routes = [...engine.routes.values()];
  reader.follow();

  function answerTo(ticket: Ticket, review: Review, uid: string, verdict: Verdict): Answer {
    const answer = verdictAnswer(review.version, uid, verdict);
    return answer;
  }

  function failure(error: unknown, review: Review, ticket: Ticket): Answer {
    const plugin = names[ticket.plugin];
    onError(plugin, error);
    return answerTo(ticket, review, review.request.uid, faultVerdict("error", plugin, `failed: ${messageOf(error)}`));
  }

  function judge(ticket: Ticket, waitedMs: number): Answer | Promise<Answer> {
    let review: Review;
    try {
      review = parseReview(ticket.body);
    } catch (error) {
      return failureAnswer("invalid", 400, error instanceof InvalidReview ? error.message : "the body cannot be read");
    }
    const { version, request } = review;
    const { uid } = request;
    const encode = (verdict: Verdict) => answerTo(ticket, review, uid, verdict);
    ticket.identify(REVIEW_VERSIONS.indexOf(version), uid);
    try {
      reader.catchUp();
      const verdict = runChain(routes[ticket.route]!, request, engine.namespace, {
        deadlineMs: ticket.deadlineMs,
        isWanted: () => ticket.isWanted(),
        claimWrite: () => ticket.claimWrite(),
        enter: ({ name }) => (ticket.enter(names.indexOf(name)), true),
        record: () => undefined,
      });
      return verdict instanceof Promise
        ? verdict.then(encode).catch((error) => failure(error, review, ticket))
        : encode(verdict);
    } catch (error) {
      return failure(error, review, ticket);
    }
  }

  function stray(error: unknown, ticket: Ticket | undefined): Answer | undefined {
    if (ticket?.isWanted()) return failure(error, parseReview(ticket.body), ticket);
    onError(ticket && names[ticket.plugin], error);
    return undefined;
  }

  return { judge, stray };
}
