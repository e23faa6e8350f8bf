import { LRUCache } from "lru-cache";
import { messageOf } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";

const LINES_PER_MINUTE = 10;

/** Warns of each cause once a minute, and of only a few: an outage fails every key, each with a message of its own. */
export function failureLog(log: Logger, message: string): (error: unknown, key?: string) => void {
  const recent = new LRUCache<string, true>({ max: LINES_PER_MINUTE, ttl: 60_000 });
  return (error, key) => {
    const cause = messageOf(error);
    recent.purgeStale();
    if (recent.has(cause) || recent.size === LINES_PER_MINUTE) return;
    recent.set(cause, true);
    log.warn({ key, cause }, message);
  };
}
