import { nowMs } from "../../base/clock.ts";
import type { Logger } from "../../base/log.ts";

const LINES_PER_PERIOD = 5;
const PERIOD_MS = 60_000;

export type Notice = (fields: object, message: string) => void;

/** Warns of single objects, of which a tenant can make any number. The next line says how many were not logged. */
export function createNotice(log: Logger): Notice {
  let [sinceMs, lines, unlogged] = [-Infinity, 0, 0];
  return (fields, message) => {
    if (nowMs() - sinceMs > PERIOD_MS) [sinceMs, lines] = [nowMs(), 0];
    if (++lines > LINES_PER_PERIOD) {
      unlogged++;
      return;
    }
    log.warn({ ...fields, unlogged: unlogged || undefined }, message);
    unlogged = 0;
  };
}
