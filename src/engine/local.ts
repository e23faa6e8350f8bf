import { FAILURES_KEY, failuresText } from "../admission/audited-failures.ts";
import { runChain } from "../admission/chain.ts";
import { faultResult, type PolicyResult } from "../admission/result.ts";
import type { ChainOptions, Link, Supervisor } from "../admission/supervisor.ts";
import { timeoutVerdict, TOO_LATE, type Verdict } from "../admission/verdict.ts";
import { nowMs } from "../base/clock.ts";
import { InputError } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import type { ClusterSource } from "../cluster/api.ts";
import { functionsById, indexFunctionsOf } from "../plan/indexes.ts";
import { planLocally } from "../plan/local.ts";
import { needsOf } from "../plan/plan.ts";
import type { PlanSpec } from "../plan/spec.ts";
import type { Plugin } from "../sdk/plugin.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { Mirror } from "../services/mirror.ts";
import { createSnapshotMemory } from "../snapshot/memory.ts";
import { SnapshotReader } from "../snapshot/reader.ts";
import { assemble, type Engine } from "./engine.ts";

export const REVIEW_TIMEOUT_MS = 10_000;

export interface LocalEngineOptions {
  readonly spec: PlanSpec;
  readonly source: ClusterSource;
  readonly snapshot: { readonly maxMiB: number; readonly maxStaleSeconds: number };
  readonly log: Logger;
  /** The source stores no write, so no watch will ever show one. */
  readonly discardsWrites?: boolean;
}

export interface ReviewOptions extends ChainOptions {
  readonly timeoutMs?: number;
  /** Hears which policy's hook is running, and `undefined` once it has ended. */
  readonly onTurn?: (policy: string | undefined) => void;
}

export interface Judgement extends Verdict {
  /** One for each policy that the chain reached, in order. */
  readonly results: readonly PolicyResult[];
}

export interface LocalEngine extends Engine {
  /** `path` is `/mutate`, `/validate`, a webhook's or a rule's own. Mutators edit `request.object`. */
  review(path: string, request: AdmissionRequest, options?: ReviewOptions): Promise<Judgement>;
  readonly reader: SnapshotReader;
  /** Brings what the links read up to date, as each review does. */
  catchUp(): void;
  close(): void;
}

function withFailures({ auditedFailures, ...verdict }: Verdict): Verdict {
  if (!auditedFailures) return verdict;
  return {
    ...verdict,
    auditAnnotations: { ...verdict.auditAnnotations, [FAILURES_KEY]: failuresText(auditedFailures) },
  };
}

/** One review on this thread, held to its deadline. */
export async function review(
  engine: Engine,
  path: string,
  request: AdmissionRequest,
  options: ReviewOptions,
): Promise<Judgement> {
  const route = engine.routes.get(path);
  if (!route) throw new InputError(`no rule has the path ${path}`);
  const { timeoutMs = REVIEW_TIMEOUT_MS, onTurn } = options;
  const deadlineMs = nowMs() + timeoutMs;
  const isWanted = () => nowMs() < deadlineMs;
  const results: PolicyResult[] = [];
  let running: Link | undefined;
  let fallback: Verdict | undefined;
  const supervisor: Supervisor = {
    deadlineMs,
    isWanted,
    claimWrite: isWanted,
    fallBackOn: (verdict) => (fallback = verdict),
    enter(link) {
      running = link;
      onTurn?.(link.name);
      return true;
    },
    record(result) {
      onTurn?.(undefined);
      results.push(result);
    },
  };
  const pending = runChain(route, request, engine, supervisor, { ...options, testsConditions: true });
  let timer: NodeJS.Timeout | undefined;
  const expiry = () => new Promise<undefined>((resolve) => (timer = setTimeout(resolve, timeoutMs, undefined)));
  const verdict = pending instanceof Promise ? await Promise.race([pending, expiry()]) : pending;
  clearTimeout(timer);
  if (verdict && (isWanted() || results.some(({ fault }) => fault === "timeout")))
    return { ...withFailures(verdict), results };
  const late = running ? [faultResult(running, route.phase, "timeout", TOO_LATE)] : [];
  return {
    ...(fallback ?? timeoutVerdict(running?.name)),
    results: [...results.filter((it) => it.policy !== running), ...late],
  };
}

/** The snapshot and the chain of `serve`, on the caller's thread and with no front. */
export async function startLocalEngine(options: LocalEngineOptions): Promise<LocalEngine> {
  const { spec, source, snapshot, log, discardsWrites } = options;
  const { plan, plugins } = await planLocally(spec);
  for (const notice of plan.notices ?? []) log.warn(notice);
  const memory = createSnapshotMemory(snapshot.maxMiB * 2 ** 20);
  const running = new AbortController();
  const { maxStaleSeconds } = snapshot;
  const mirror = new Mirror(memory, { source, log, maxStaleSeconds, signal: running.signal });
  const indexes = plan.policies.flatMap((policy) => indexFunctionsOf(policy, plugins.get(policy.key) as Plugin));
  mirror.hold(needsOf(plan), functionsById(indexes));
  await mirror.synced().catch((error: unknown) => {
    running.abort();
    throw error;
  });
  if (discardsWrites) mirror.write = (kind, change) => source.write(kind, change);
  const reader = new SnapshotReader(memory, 0);
  const engine = await assemble(plan, {
    reader,
    calls: mirror,
    plugins,
    isLive: source.live,
    isStill: discardsWrites && !source.live,
    onReport: (plugin, message) => log.warn({ plugin }, message),
  });
  return {
    ...engine,
    reader,
    review: (path, request, given = {}) => (reader.catchUp(), review(engine, path, request, given)),
    catchUp: () => reader.catchUp(),
    close: () => running.abort(),
  };
}
