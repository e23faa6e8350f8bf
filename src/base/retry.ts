// For background loops that try again for ever.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "./errors.ts";
import type { Logger } from "./log.ts";

const REPEAT_WARNING_MS = 60_000;

/** Ends early, without an error, when the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}

/** The function returned warns of a failure, but of the same cause only once a minute. */
export function failureReporter(log: Logger, message: string): (error: unknown) => void {
  let last = { cause: "", at: -Infinity };
  return (error) => {
    const cause = messageOf(error);
    if (cause === last.cause && performance.now() - last.at < REPEAT_WARNING_MS) return;
    last = { cause, at: performance.now() };
    log.warn({ cause }, message);
  };
}
