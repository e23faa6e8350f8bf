// Open loop: calls fall due by the clock, and a call's latency runs from then, however late it could be sent.
import { showProgress } from "../report/progress.ts";
import { Durations } from "../statistics.ts";
import type { Finding } from "./case.ts";
import type { Client } from "./client.ts";
import { Schedule, type Stage } from "./schedule.ts";
import { Tally, type Totals } from "./tally.ts";

const HOUSEKEEPING_MS = 200;
/** Node's timers count whole milliseconds, and may fire one late. */
const TIMER_SLACK_MS = 2;
const BUSY_CPU_SHARE = 0.85;
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));

export interface RunOptions {
  readonly label?: string;
  /** A call that has had no connection for this long is dropped as `unsent`. By default, the time-out. */
  readonly maxWaitMs?: number;
  /** Ends the schedule early. */
  readonly signal?: AbortSignal;
  /** Sees every call as it ends. `dueMs` counts from the start of the run. */
  readonly observe?: (finding: Finding, dueMs: number, latencyMs: number) => void;
  /** Sees every call as it leaves, at `atMs` from the start. */
  readonly onSend?: (atMs: number) => void;
}

export interface RunResult extends Totals {
  readonly rate: number;
  readonly rightPerSecond: number;
  readonly seconds: number;
  readonly handshakes: number;
  /** `lagP99Ms`: how late it noticed that calls were due. `cpuShare` is of one core. */
  readonly generator: { readonly lagP99Ms: number; readonly cpuShare: number; readonly wasLimit: boolean };
  readonly hdrMicroseconds: string;
}

export const generatorWasLimit = (cpuShare: number, lagP99Ms: number, p99Ms: number) =>
  cpuShare > BUSY_CPU_SHARE || (lagP99Ms > TIMER_SLACK_MS && lagP99Ms > p99Ms / 2);

export async function runAtRate(
  client: Client,
  stages: readonly Stage[],
  options: RunOptions = {},
): Promise<RunResult> {
  const { label = "load", maxWaitMs = client.timeoutMs, signal, observe, onSend } = options;
  await client.connect();
  const [schedule, tally, lag] = [new Schedule(stages), new Tally(), new Durations()];
  const [startMs, cpuBefore, handshakesBefore] = [performance.now(), process.cpuUsage(), client.handshakes];
  const elapsedMs = () => performance.now() - startMs;
  // Calls below `due` have fallen due, and those below `left` have left. The rest wait for a connection.
  let [due, left, isPumpQueued] = [0, 0, false];
  let finish: () => void;

  function record(finding: Finding, dueMs: number): void {
    const latencyMs = elapsedMs() - dueMs;
    tally.add(finding, latencyMs);
    observe?.(finding, dueMs, latencyMs);
  }

  const nextDueMs = () => (signal?.aborted ? Infinity : schedule.dueMs(due));

  function pump(): void {
    isPumpQueued = false;
    const pauseMs = nextDueMs() - elapsedMs();
    // With no answer to miss, the thread may block, which is far more exact than a timer.
    if (left === due && client.inFlight === 0 && pauseMs > 0 && pauseMs < TIMER_SLACK_MS)
      while (nextDueMs() > elapsedMs()) Atomics.wait(NEVER_NOTIFIED, 0, 0, nextDueMs() - elapsedMs());
    const nowMs = elapsedMs();
    for (; nextDueMs() <= nowMs; due++) lag.record(nowMs - schedule.dueMs(due));
    for (; left < due; left++) {
      const dueMs = schedule.dueMs(left);
      if (nowMs - dueMs > maxWaitMs) record({ outcome: "unsent", cause: client.dialFault }, dueMs);
      else if (client.trySend(startMs + dueMs)) onSend?.(nowMs);
      else break;
    }
    client.dial(due - left);
    if (left === due && client.inFlight === 0 && nextDueMs() === Infinity) finish();
  }

  /** Answers that have arrived are read, and timed, before more calls leave. */
  function queuePump(): void {
    if (!isPumpQueued) setImmediate(pump);
    isPumpQueued = true;
  }

  client.listener = { ready: queuePump, ended: (finding, intendedMs) => record(finding, intendedMs - startMs) };
  const ticks = setInterval(queuePump, 1);
  const housekeeping = setInterval(() => {
    client.expire();
    const { right, ...others } = tally.counts;
    const notRight = Object.values(others).reduce((sum, count) => sum + count);
    showProgress(label, elapsedMs(), schedule.durationMs, `${right} right, ${notRight} not`);
  }, HOUSEKEEPING_MS);
  await new Promise<void>((resolve) => {
    finish = resolve;
    queuePump();
  });
  clearInterval(ticks);
  clearInterval(housekeeping);
  client.listener = undefined;

  const { user, system } = process.cpuUsage(cpuBefore);
  const scheduledMs = Math.min(schedule.dueMs(due), schedule.durationMs);
  const seconds = Math.max(elapsedMs(), scheduledMs) / 1000;
  const [totals, cpuShare, lagP99Ms] = [tally.totals(), (user + system) / 1e6 / seconds, lag.percentileMs(99)];
  return {
    rate: (due / scheduledMs) * 1000,
    rightPerSecond: totals.right / seconds,
    seconds,
    ...totals,
    handshakes: client.handshakes - handshakesBefore,
    generator: { lagP99Ms, cpuShare, wasLimit: generatorWasLimit(cpuShare, lagP99Ms, totals.p99Ms) },
    hdrMicroseconds: tally.latency.encode(),
  };
}
