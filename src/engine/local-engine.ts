import { runChain, type Chain } from "../admission/chain.ts";
import type { Decorator } from "../sdk/decorator.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { planRoutes } from "../admission/routes.ts";
import { checkPlugin } from "../sdk/schemas.ts";
import { timeoutVerdict, type Verdict } from "../admission/verdict.ts";
import { nowMs } from "../base/clock.ts";
import type { ClusterSource } from "../cluster/api.ts";
import { InputError } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import { createSnapshotMemory } from "../snapshot/memory.ts";
import { SnapshotReader } from "../snapshot/reader.ts";
import { loadPlugins } from "../plan/load-plugins.ts";
import { Mirror } from "../services/mirror.ts";
import { planSnapshot } from "../plan/needs.ts";
import { linkChain } from "./scopes.ts";
import type { ChainSpec } from "../plan/spec.ts";

const REVIEW_TIMEOUT_MS = 10_000;

export interface LocalEngineOptions {
  readonly spec: ChainSpec;
  readonly source: ClusterSource;
  readonly snapshot: { readonly maxMiB: number; readonly maxStaleSeconds: number };
  readonly log: Logger;
  /** Wraps each plugin, outside its other decorators. */
  readonly decorate?: Decorator;
  /** Wraps each plugin, inside its other decorators. */
  readonly innermost?: Decorator;
  /** The source stores no write, so no watch will ever show one. */
  readonly discardsWrites?: boolean;
}

export interface LocalEngine {
  readonly chain: Chain;
  /**
   * `path` is `/mutate`, `/validate`, a webhook's or a rule's own. Mutators edit `request.object`. `wrapped` stands in for
   * `chain`, link for link, in this one review.
   */
  review(path: string, request: AdmissionRequest, timeoutMs?: number, wrapped?: Chain): Promise<Verdict>;
  /** Brings what `chain` reads up to date, as each review does. */
  catchUp(): void;
  close(): void;
}

/** The snapshot and the chain of `serve`, on the caller's thread and with no front. */
export async function startLocalEngine({
  spec,
  source,
  snapshot,
  log,
  decorate,
  innermost,
  discardsWrites,
}: LocalEngineOptions): Promise<LocalEngine> {
  const loaded = await loadPlugins(spec, checkPlugin, innermost);
  const plugins = loaded.map((it) => ({ ...it, plugin: decorate?.(it.plugin, it.name) ?? it.plugin }));
  const tables = planSnapshot(plugins);
  const memory = createSnapshotMemory(snapshot.maxMiB * 2 ** 20);
  const running = new AbortController();
  const mirror = new Mirror(memory, tables, {
    source,
    log,
    maxStaleSeconds: snapshot.maxStaleSeconds,
    signal: running.signal,
  });
  await mirror.synced().catch((error: unknown) => {
    running.abort();
    throw error;
  });

  if (discardsWrites) mirror.write = (kind, change) => source.write(kind, change);
  const reader = new SnapshotReader(memory, tables, 0);
  const routes = planRoutes(plugins);
  const chain = linkChain(plugins, {
    reader,
    calls: mirror,
    askApiServer: source.live && spec.authorization === "api-server",
    onReport: (plugin, message) => log.warn({ plugin }, message),
    // The verdict carries the error to the one who asked.
    onError: () => undefined,
  });

  async function review(
    path: string,
    request: AdmissionRequest,
    timeoutMs = REVIEW_TIMEOUT_MS,
    wrapped = chain,
  ): Promise<Verdict> {
    const route = routes.find((candidate) => candidate.path === path);
    if (!route) throw new InputError(`no rule has the path ${path}`);
    const deadlineMs = nowMs() + timeoutMs;
    const isWanted = () => nowMs() < deadlineMs;
    let current: string | undefined;
    const enter = (plugin: number) => void (current = plugins[plugin]?.name);
    reader.catchUp();
    const verdict = runChain(wrapped, route, request, { deadlineMs, enter, isWanted, claimWrite: isWanted });
    if (!(verdict instanceof Promise)) return isWanted() ? verdict : timeoutVerdict(current);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => resolve(timeoutVerdict(current)), timeoutMs);
      verdict.finally(() => clearTimeout(timer)).then(resolve, reject);
    });
  }
  return { chain, review, catchUp: () => reader.catchUp(), close: () => running.abort() };
}
