// The pace of a controller in `serve`: when changes are looked at, and when every key is.
import { nowMs } from "../base/clock.ts";
import type { Logger } from "../base/log.ts";
import { qualifiedName } from "../kube/objects.ts";
import { failureLog } from "./failure-log.ts";
import { Reconciler, type ReconcilerOptions, type Run } from "./reconciler.ts";
import { MAX_TIMER_MS } from "./queue.ts";

/** Changes within this time share one run. */
const TICK_MS = 100;
const BACKOFF = { firstMs: 500, lastMs: 30_000 };
const PACE = { backoff: BACKOFF, timeoutSeconds: 300, requeues: true };
const SWEEP_RETRY_MS = 5000;
const KEYS_PER_TICK = 100;

export interface RunningController {
  readonly depth: number;
  stop(): void;
}

export function runController(
  options: Omit<ReconcilerOptions, "rate" | "backoff" | "timeoutSeconds" | "requeues">,
  log: Logger,
): RunningController {
  const { controller, reader } = options;
  const isKeyed = controller.for !== undefined;
  const reportFailure = failureLog(log, "a controller failed, and will try again");
  let next: { atMs: number; timer: NodeJS.Timeout } | undefined;
  let [sweepAtMs, restUntilMs] = [0, 0];

  function onRun(run: Run): void {
    const { key, result, seconds, error } = run;
    if (result === "error" || result === "timeout")
      reportFailure(error, isKeyed ? qualifiedName(key.name, key.namespace) : undefined);
    // A pass over everything rests as long as it ran, so that steady changes do not cost a whole core.
    if (!isKeyed) restUntilMs = nowMs() + Math.min(seconds * 1000, BACKOFF.lastMs);
    options.onRun(run);
  }

  const rate = { runs: isKeyed ? KEYS_PER_TICK : 1, windowMs: TICK_MS };
  const reconciler = new Reconciler({ ...options, onRun, rate, ...PACE });
  const { queue, wakes } = reconciler;

  function sweepSoon(error: unknown): void {
    reportFailure(error);
    sweepAtMs = Math.min(sweepAtMs, nowMs() + SWEEP_RETRY_MS);
  }

  function tick(): void {
    reader.catchUp();
    if (!isKeyed && (queue.isBusy || nowMs() < restUntilMs)) return tickAt(0);
    for (const key of wakes.take(sweepSoon)) queue.add(key);
    if (!wakes.takeNewStatus() && nowMs() < sweepAtMs) return;
    sweepAtMs = nowMs() + (controller.intervalSeconds ?? 60) * 1000;
    try {
      for (const key of wakes.all()) queue.addRoutine(key);
    } catch (error) {
      sweepSoon(error);
    }
  }

  /** Without news it sleeps until the next sweep. The thread's reader must be following the snapshot. */
  function tickAt(wantedMs: number): void {
    const atMs = Math.max(wantedMs, nowMs() + TICK_MS);
    if (next && next.atMs <= atMs) return;
    clearTimeout(next?.timer);
    next = { atMs, timer: setTimeout(run, Math.min(atMs - nowMs(), MAX_TIMER_MS)) };
  }

  function run(): void {
    next = undefined;
    tick();
    tickAt(sweepAtMs);
  }

  wakes.onNews = () => tickAt(0);
  run();
  return {
    get depth() {
      return queue.depth;
    },
    stop() {
      clearTimeout(next?.timer);
      reconciler.close();
    },
  };
}
