// Sessions and inactive users: nobody may be disabled or deleted while a session of theirs could still be open.
// Another Setting that is missing or unreadable sets no bound, or it could never be worked around.
import type { View } from "../../../sdk/index.ts";
import { parseGoDuration } from "../../../sdk/kube.ts";
import { durationFault, parseInteger } from "../common/go-values.ts";
import { effectiveValue, type Setting } from "../common/settings.ts";

export const DISABLE_AFTER = "disable-inactive-user-after";
export const DELETE_AFTER = "delete-inactive-user-after";
export const SESSION = "auth-user-session-ttl-minutes";
export const IDLE_SESSION = "auth-user-session-idle-ttl-minutes";

const MINUTE = 60_000_000_000n;
/** More would overflow a duration. */
const MAX_MINUTES = (2n ** 63n - 1n) / MINUTE;
const MIN_DELETE_HOURS = 336n;

type Settings = View<Setting>;

/** In nanoseconds, like a duration. */
function parseMinutes(text: string): bigint | undefined {
  const minutes = parseInteger(text);
  return minutes !== undefined && minutes >= 0n && minutes <= MAX_MINUTES ? minutes * MINUTE : undefined;
}

const sessionOf = async (settings: Settings) => parseMinutes(effectiveValue(await settings.getOrFetch(SESSION)));

export async function disableAfterFault(value: string, settings: Settings): Promise<string | undefined> {
  const duration = parseGoDuration(value) ?? 0n;
  if (duration <= 0n) return durationFault(value);
  return duration < ((await sessionOf(settings)) ?? 0n) ? `must be 0, or at least the Setting ${SESSION}` : undefined;
}

export async function deleteAfterFault(value: string, settings: Settings): Promise<string | undefined> {
  const duration = parseGoDuration(value) ?? 0n;
  if (duration > 0n && duration < MIN_DELETE_HOURS * 60n * MINUTE) return `must be 0, or at least ${MIN_DELETE_HOURS}h`;
  return disableAfterFault(value, settings);
}

export async function sessionFault(value: string, settings: Settings): Promise<string | undefined> {
  const session = parseMinutes(value);
  if (session === undefined) return `must be a number of minutes from 0 to ${MAX_MINUTES}`;
  for (const name of [DISABLE_AFTER, DELETE_AFTER]) {
    const bound = parseGoDuration(effectiveValue(await settings.getOrFetch(name))) ?? 0n;
    if (bound > 0n && session > bound) return `must not exceed the Setting ${name}`;
  }
  return undefined;
}

export async function idleSessionFault(value: string, settings: Settings): Promise<string | undefined> {
  const idle = parseMinutes(value);
  if (!idle) return `must be a number of minutes from 1 to ${MAX_MINUTES}`;
  return idle > ((await sessionOf(settings)) ?? idle) ? `must not exceed the Setting ${SESSION}` : undefined;
}
