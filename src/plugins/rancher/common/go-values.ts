// Text as Go's standard library reads it, since Rancher will go on to parse it with that.
import { parseGoDuration } from "../../../sdk/kube.ts";

/** A decimal of 64 bits, with an optional sign and leading zeros. */
export function parseInteger(text: string): bigint | undefined {
  if (!/^[+-]?0*\d{1,19}$/.test(text)) return undefined;
  const value = BigInt(text.replace(/^([+-]?)0+(?=\d)/, "$1"));
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

export function isDate(year: number, month: number, day: number): boolean {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
}

const TIME =
  /^(\d{4})-(\d\d)-(\d\d)T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[+-](?:[01]\d|2[0-4]):(?:[0-5]\d|60))$/;

export function timeFault(text: string): string | undefined {
  const [, year, month, day] = TIME.exec(text) ?? [];
  if (year && isDate(Number(year), Number(month), Number(day))) return undefined;
  return "must be an RFC 3339 time, such as 2026-01-31T08:00:00Z";
}

export function durationFault(text: string): string | undefined {
  const duration = parseGoDuration(text);
  if (duration === undefined) return "must be a duration such as 720h or 1h30m; the largest unit is h";
  return duration < 0n ? "must not be negative" : undefined;
}
