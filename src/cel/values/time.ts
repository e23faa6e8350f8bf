import { parseGoDuration } from "../../kube/duration.ts";
import { spend } from "../budget.ts";
import type { Timestamp } from "../types.ts";
import { CelError } from "./value.ts";

export const SECOND = 1_000_000_000n;
const EARLIEST = -62_135_596_800n * SECOND;
const END = 253_402_300_800n * SECOND;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)T(\d\d?)(:\d\d:\d\d)(?:[.,](\d+))?(?:Z|([+-])(\d\d):(\d\d))$/;

export const STEPS_FOR_A_DATE = 60;
const NO_TIMESTAMP = new CelError("the text is no timestamp such as 2030-01-31T12:00:00Z");

export function timestamp(nanos: bigint, offset = 0): Timestamp | CelError {
  return nanos >= EARLIEST && nanos < END ? { nanos, offset } : new CelError("a timestamp lies in the years 1 to 9999");
}

export function duration(nanos: bigint): bigint | CelError {
  return BigInt.asIntN(64, nanos) === nanos ? nanos : new CelError("a duration is at most 292 years");
}

export function parseDuration(text: string): bigint | CelError {
  spend(STEPS_FOR_A_DATE + 8 * text.length);
  return parseGoDuration(text) ?? new CelError("the text is no duration such as 1h30m, of at most 292 years");
}

export function parseTimestamp(text: string): Timestamp | CelError {
  spend(STEPS_FOR_A_DATE);
  const [, date, hour = "", rest = "", fraction = "", sign, hours = 0, minutes = 0] = RFC_3339.exec(text) ?? [];
  if (date === undefined || Number(hours) > 24 || Number(minutes) > 60) return NO_TIMESTAMP;
  const local = `${date}T${hour.padStart(2, "0")}${rest}.000Z`;
  const millis = Date.parse(local);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(millis) || new Date(millis).toISOString() !== local) return NO_TIMESTAMP;
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  return timestamp(BigInt(millis - offset * 60_000) * 1_000_000n + BigInt(fraction.slice(0, 9).padEnd(9, "0")), offset);
}

export const nanosInSecond = (nanos: bigint) => (nanos - EARLIEST) % SECOND;
export const epochSeconds = (nanos: bigint) => Number((nanos - nanosInSecond(nanos)) / SECOND);

const twoDigits = (value: number) => String(Math.trunc(Math.abs(value))).padStart(2, "0");

export function timestampText({ nanos, offset }: Timestamp): string {
  spend(STEPS_FOR_A_DATE);
  const local = new Date((epochSeconds(nanos) + offset * 60) * 1000).toISOString().slice(0, -".000Z".length);
  const fraction = `.${String(nanosInSecond(nanos)).padStart(9, "0")}`.replace(/\.?0*$/, "");
  const zone = offset === 0 ? "Z" : `${offset < 0 ? "-" : "+"}${twoDigits(offset / 60)}:${twoDigits(offset % 60)}`;
  return local + fraction + zone;
}

export function durationText(nanos: bigint): string {
  const seconds = Number(nanos / SECOND) + Number(nanos % SECOND) / 1e9;
  const isTiny = seconds !== 0 && Math.abs(seconds) < 1e-6;
  return `${isTiny ? seconds.toFixed(9).replace(/0+$/, "") : String(seconds)}s`;
}
