import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import { isApiError } from "../../kube/api-error.ts";
import { failureLog } from "../failure-log.ts";
import { WorkQueue } from "../queue.ts";
import type { Site } from "./job.ts";

const PACE = { rate: { runs: 100, windowMs: 100 }, backoff: { firstMs: 500, lastMs: 60_000 } };
const MAX_CAUSE_LENGTH = 500;

/** Nothing can be made in a namespace that is being deleted, and all that it holds is about to go. */
export const isNamespaceGoing = (error: unknown) =>
  isApiError(error, 403) && error.message.includes("because it is being terminated");

/** A queue that counts its runs, logs their failures, and remembers those that last. */
export class JobQueue extends WorkQueue {
  readonly #causes: Map<string, string>;

  constructor(site: Site, name: string, concurrency: number, run: (key: string) => Promise<void>) {
    const causes = new Map<string, string>();
    const logFailure = failureLog(site.log.child({ plugin: name }), "background work failed, and will be tried again");
    async function work(key: string, isRetry: boolean): Promise<undefined> {
      const startedMs = nowMs();
      const count = (result: "success" | "error") =>
        site.onRun(name, { result, seconds: (nowMs() - startedMs) / 1000, isRetry });
      try {
        await run(key);
        causes.delete(key);
        count("success");
      } catch (error) {
        if (site.signal.aborted) return;
        count("error");
        // Losing a race with another writer once is routine.
        if (!isRetry && isApiError(error, 409)) throw error;
        causes.set(key, messageOf(error).slice(0, MAX_CAUSE_LENGTH));
        logFailure(error, key);
        throw error;
      }
    }
    super({ ...PACE, concurrency, work });
    this.#causes = causes;
  }

  /** The oldest failure that still stands. */
  get trouble(): string | undefined {
    return this.#causes.values().next().value;
  }
}
