// Changes a quota's status against its resourceVersion. A worker has one write in flight for each quota, and the
// changes that arrive meanwhile share the next, so that only workers contend and not requests.
import { setTimeout as sleep } from "node:timers/promises";
import { isApiError, Refusal, type Context } from "../../../sdk/index.ts";
import type { Quota, QuotaReads, quotaWrites } from "./quota.ts";

export type QuotaContext = Context<QuotaReads, typeof quotaWrites>;

/** The API server rounds the time that it gives up to a whole second. A write later than this may serve nobody. */
const LAST_TRY_MS = 1000;
const FIRST_PAUSE_MS = 5;
const LONGEST_PAUSE_MS = 100;

interface Change {
  readonly context: QuotaContext;
  /** Pure, as it runs again after each conflict. It returns its argument to change nothing, or throws to fail. */
  readonly apply: (quota: Quota) => Quota;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * After a 404, the next read shows that the quota is gone. An error that is not the API server's may be the writer's
 * alone, as when its caller has hung up, so the others try again without it.
 */
function isWorthRetrying(error: unknown, isWriter: boolean): boolean {
  return isApiError(error) ? [404, 409, 429].includes(error.code) || error.code >= 500 : !isWriter;
}

const tooBusy = (name: string) =>
  new Refusal(`the cluster quota ${name} is too busy to record the request: try again`, 429);

/** The quota with the batch applied, if that changes it, and what to tell each review. */
function applyAll(quota: Quota | undefined, batch: readonly Change[]) {
  let next = quota;
  const answers = batch.map(({ apply, resolve, reject, context: own }) => {
    try {
      // To charge a review that has timed out would hold room for nobody.
      if (next && own.remainingMs === 0) throw tooBusy(next.metadata.name);
      next &&= apply(next);
      return resolve;
    } catch (error) {
      return () => reject(error);
    }
  });
  return { changed: next === quota ? undefined : next, answers };
}

/** Answers nobody until the write is stored: a refusal may rest on the changes before it in the batch. */
async function commit(name: string, batch: readonly Change[], context: QuotaContext, isRetry: boolean): Promise<void> {
  const { quotas } = context.cluster;
  // Only a write finds out that the snapshot is behind, so an outcome that needs none must come from a live read.
  const guess = isRetry ? undefined : applyAll(quotas.get(name), batch);
  const { changed, answers } = guess?.changed ? guess : applyAll(await quotas.fetch(name), batch);
  if (changed) await context.write.status.update(changed);
  for (const answer of answers) answer();
}

export class StatusQueue {
  readonly #waiting = new Map<string, Change[]>();

  /** Resolves once the change is stored, or the quota is gone. */
  change(name: string, context: QuotaContext, apply: Change["apply"]): Promise<void> {
    return new Promise((resolve, reject) => {
      const change = { context, apply, resolve, reject };
      const waiting = this.#waiting.get(name);
      if (waiting) waiting.push(change);
      else void this.#drain(name, [change]);
    });
  }

  async #drain(name: string, waiting: Change[]): Promise<void> {
    this.#waiting.set(name, waiting);
    for (let failures = 0; waiting.length > 0;) {
      const batch = waiting.splice(0);
      // A review may write only until its deadline, so the one with the most time writes for all.
      const { context } = batch.reduce((a, b) => (b.context.remainingMs > a.context.remainingMs ? b : a));
      try {
        await commit(name, batch, context, failures > 0);
        failures = 0;
      } catch (error) {
        const again: Change[] = [];
        for (const change of batch) {
          const hasTime = change.context.remainingMs > LAST_TRY_MS;
          if (hasTime && isWorthRetrying(error, change.context === context)) again.push(change);
          else change.reject(isApiError(error, 409) ? tooBusy(name) : error);
        }
        waiting.unshift(...again);
        await sleep(Math.random() * Math.min(FIRST_PAUSE_MS * 2 ** failures++, LONGEST_PAUSE_MS));
      }
    }
    this.#waiting.delete(name);
  }
}
