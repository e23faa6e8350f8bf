// One plugin's controller on its queue, for one term as the Lease's holder.
import { setMaxListeners } from "node:events";
import type { PluginScope } from "../admission/scope.ts";
import { nowMs } from "../base/clock.ts";
import type { PlannedPolicy } from "../plan/plan.ts";
import type { ClusterContext } from "../sdk/context.ts";
import type { Controller, ObjectKey, Requeue } from "../sdk/controller.ts";
import type { Reads } from "../sdk/reads.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";
import { MAX_TIMER_MS, WorkQueue, type QueueOptions } from "./queue.ts";
import { keyOf, Wakes } from "./wakes.ts";

export const RUN_RESULTS = ["success", "requeue", "error", "timeout"] as const;

export interface Run {
  readonly key: ObjectKey;
  readonly result: (typeof RUN_RESULTS)[number];
  readonly seconds: number;
  /** The key's last run had failed. */
  readonly isRetry: boolean;
  readonly error?: unknown;
}

export interface ReconcilerOptions extends Pick<QueueOptions, "rate" | "backoff"> {
  readonly controller: Controller;
  readonly reads: Reads;
  readonly scope: PluginScope;
  readonly reader: SnapshotReader;
  readonly onRun: (run: Run) => void;
  /** For a controller that sets none. */
  readonly timeoutSeconds: number;
  /** Whether a key comes back after the time that its run asks for. */
  readonly requeues: boolean;
}

/** A trial has no effects, and a controller is there for nothing else. */
export const runsController = ({ hasController, mode }: PlannedPolicy) => hasController && mode === "enforce";

class Overdue extends Error {}

/** Runs share a context, by which a controller can keep what it learns, until the term ends or one of them overstays. */
function openContext({ cluster, derive, cached, waitFor, discover, report, writers }: PluginScope) {
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const write = writers(() => {
    signal.throwIfAborted();
    return true;
  });
  const context: ClusterContext = { cluster, derive, cached, waitFor, discover, report, write, signal };
  return { context, ending };
}

function requeueMs(returned: void | Requeue): number | undefined {
  const seconds: unknown = returned?.requeueAfterSeconds;
  if (seconds === undefined) return undefined;
  if (typeof seconds === "number" && !Number.isNaN(seconds)) return Math.max(0, seconds * 1000);
  throw new Error("requeueAfterSeconds must be a number");
}

export class Reconciler {
  readonly queue: WorkQueue;
  readonly wakes: Wakes;
  readonly #options: ReconcilerOptions;
  readonly #timers = new Set<NodeJS.Timeout>();
  #current: ReturnType<typeof openContext>;
  #closed = false;

  constructor(options: ReconcilerOptions) {
    const { controller, reads, scope, reader, rate, backoff } = options;
    this.#options = options;
    this.#current = openContext(scope);
    this.wakes = new Wakes(controller, reads, { cluster: scope.cluster, derive: scope.derive }, reader);
    const work = (key: string, isRetry: boolean) => this.#work(keyOf(key), isRetry);
    this.queue = new WorkQueue({ work, concurrency: controller.concurrency ?? 4, rate, backoff });
  }

  /** What still runs is not waited for: it can write no more. */
  close(): void {
    this.#closed = true;
    this.wakes.close();
    void this.queue.close();
    for (const timer of this.#timers) clearTimeout(timer);
    this.#current.ending.abort();
  }

  async #work(key: ObjectKey, isRetry: boolean): Promise<number | undefined> {
    const startedMs = nowMs();
    const ended = (result: Run["result"], error?: unknown) => {
      if (!this.#closed) this.#options.onRun({ key, result, seconds: (nowMs() - startedMs) / 1000, isRetry, error });
    };
    try {
      const againMs = requeueMs(await this.#inTime(key));
      ended(againMs === undefined ? "success" : "requeue");
      return this.#options.requeues ? againMs : undefined;
    } catch (error) {
      ended(error instanceof Overdue ? "timeout" : "error", error);
      throw error;
    }
  }

  /** A promise cannot be stopped, so the key is freed only once the run has lost its means to write. */
  async #inTime(key: ObjectKey): Promise<void | Requeue> {
    const { controller, scope, reader } = this.#options;
    const { timeoutSeconds = this.#options.timeoutSeconds } = controller;
    if (this.#current.ending.signal.aborted) this.#current = openContext(scope);
    const { context, ending } = this.#current;
    let giveUp: (error: Error) => void;
    const overdue = new Promise<never>((_, reject) => (giveUp = reject));
    const timer = setTimeout(
      () => {
        giveUp(new Overdue(`reconcile did not end within ${timeoutSeconds} s`));
        ending.abort(new Error("a run of this controller took too long"));
      },
      Math.min(timeoutSeconds * 1000, MAX_TIMER_MS),
    );
    this.#timers.add(timer);
    try {
      reader.catchUp();
      return await Promise.race([controller.reconcile(context, key), overdue]);
    } finally {
      clearTimeout(timer);
      this.#timers.delete(timer);
    }
  }
}
