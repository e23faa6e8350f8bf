import type { MessagePort } from "node:worker_threads";
import { runChain } from "../../admission/chain.ts";
import { InvalidReview, parseReview, type Review } from "../../admission/parse-review.ts";
import { REVIEW_VERSIONS } from "../../admission/response.ts";
import { planRoutes, type Route } from "../../admission/routes.ts";
import { faultVerdict, type Verdict } from "../../admission/verdict.ts";
import { messageOf } from "../../base/errors.ts";
import { WorkerTally } from "../../telemetry/worker-tally.ts";
import { failureAnswer, verdictAnswer } from "../../admission/answers.ts";
import type { Answer, LogLine } from "../pool/protocol.ts";
import type { Judge, Ticket } from "./loop.ts";
import type { TapSetup } from "../../recording/channel.ts";
import { createTap } from "../../recording/tap.ts";
import type { SnapshotMemory } from "../../snapshot/memory.ts";
import { SnapshotReader } from "../../snapshot/reader.ts";
import { errorLogger } from "../../engine/error-log.ts";
import { loadPlugins } from "../../plan/load-plugins.ts";
import { fingerprintOf, planSnapshot } from "../../plan/needs.ts";
import { remoteCalls } from "../../services/remote-calls.ts";
import { linkChain } from "../../engine/scopes.ts";
import type { ChainSpec } from "../../plan/spec.ts";

export interface WorkerSetup {
  readonly spec: ChainSpec;
  readonly fingerprint: string;
  readonly snapshot: SnapshotMemory;
  readonly tally: SharedArrayBuffer;
  /** Leads to the thread that watches the cluster. */
  readonly clusterPort: MessagePort;
  readonly askApiServer: boolean;
  readonly recording: TapSetup | undefined;
}

/** Builds all that a worker needs to turn a raw body into a finished answer. */
export async function createWorkerJudge(id: number, setup: WorkerSetup, log: (line: LogLine) => void): Promise<Judge> {
  const names = setup.spec.plugins.map(({ name }) => name);
  const tally = new WorkerTally(setup.tally, names, id);
  const plugins = (await loadPlugins(setup.spec)).map((it) => ({ ...it, plugin: tally.measured(it.plugin, it.name) }));
  if (fingerprintOf(plugins) !== setup.fingerprint) {
    throw new Error("a plugin declares other rules or reads than when the config was loaded");
  }
  const reader = new SnapshotReader(setup.snapshot, planSnapshot(plugins), id);
  const routes = planRoutes(plugins);
  const onError = errorLogger(setup.spec, log);
  const chain = linkChain(plugins, {
    reader,
    calls: remoteCalls(setup.clusterPort),
    askApiServer: setup.askApiServer,
    onReport: (plugin, message) => log({ level: "warn", message, fields: { plugin } }),
    onError,
  });
  const tap = setup.recording && createTap(setup.recording, routes, names);
  reader.follow();

  function answerTo(ticket: Ticket, review: Review, uid: string, verdict: Verdict): Answer {
    const answer = verdictAnswer(review.version, uid, verdict);
    tap?.(ticket, review, answer);
    return answer;
  }

  function failure(error: unknown, review: Review, ticket: Ticket): Answer {
    const plugin = names[ticket.plugin];
    onError(plugin, error);
    return answerTo(ticket, review, review.request.uid, faultVerdict("error", plugin, `failed: ${messageOf(error)}`));
  }

  function judge(ticket: Ticket, waitedMs: number): Answer | Promise<Answer> {
    tally.waited(waitedMs);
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
      const verdict = runChain(chain, routes[ticket.route] as Route, request, ticket);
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
