import { LRUCache } from "lru-cache";
import { spend } from "../budget.ts";
import { type Library, method } from "../overload.ts";
import { DURATION, INT, STRING, TIMESTAMP, type Timestamp } from "../types.ts";
import { epochSeconds, nanosInSecond, SECOND, STEPS_FOR_A_DATE } from "../values/time.ts";
import { CelError } from "../values/value.ts";

const MILLISECOND = 1_000_000n;
const MILLIS_IN_A_DAY = 86_400_000;
const STEPS_TO_LOAD_A_ZONE = 20_000;
const STEPS_TO_ASK_A_ZONE = 400;
const NO_ZONE = new CelError("the text is no time zone such as Europe/Oslo or +01:00");

const zones = new LRUCache<string, Intl.DateTimeFormat>({ max: 100 });

function zoneNamed(timeZone: string): Intl.DateTimeFormat | undefined {
  const known = zones.get(timeZone);
  if (known || !/^[A-Z][\w/+-]{0,40}$/.test(timeZone)) return known;
  spend(STEPS_TO_LOAD_A_ZONE);
  try {
    const zone = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    zones.set(timeZone, zone);
    return zone;
  } catch {
    return undefined;
  }
}

function secondsEast(name: string, millis: number): number | undefined {
  if (name === "" || name === "UTC" || name === "Local") return 0;
  const [, hours, minutes] = /^([+-]?\d{1,6}):([+-]?\d{1,6})$/.exec(name) ?? [];
  if (hours) return Number(hours) * 3600 + Number(minutes) * (hours.startsWith("-") ? -60 : 60);
  spend(STEPS_TO_ASK_A_ZONE);
  const shown = zoneNamed(name)?.format(millis);
  if (shown === undefined) return undefined;
  const [, sign, h = 0, m = 0, s = 0] = /GMT([+-])(\d+):(\d+)(?::(\d+))?$/.exec(shown) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(h) * 3600 + Number(m) * 60 + Number(s));
}

function dayOfYear(date: Date): number {
  const newYear = new Date(date).setUTCMonth(0, 1);
  return (date.getTime() - newYear) / MILLIS_IN_A_DAY;
}

const CALENDAR: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDayOfYear: dayOfYear,
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDate: (date) => date.getUTCDate(),
  getDayOfWeek: (date) => date.getUTCDay(),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

const UNITS = { getHours: 3600n * SECOND, getMinutes: 60n * SECOND, getSeconds: SECOND, getMilliseconds: MILLISECOND };

export const TIME: Library = {
  overloads: [
    ...Object.entries(CALENDAR).flatMap(([name, partOf]) => {
      const run = ({ nanos }: Timestamp, zone = "UTC") => {
        spend(STEPS_FOR_A_DATE + zone.length);
        const millis = epochSeconds(nanos) * 1000 + Number(nanosInSecond(nanos) / MILLISECOND);
        const east = secondsEast(zone, millis);
        return east === undefined ? NO_ZONE : partOf(new Date(millis + east * 1000));
      };
      return [method(name, [TIMESTAMP], INT, run), method(name, [TIMESTAMP, STRING], INT, run)];
    }),
    ...Object.entries(UNITS).map(([name, unit]) => method(name, [DURATION], INT, (nanos) => Number(nanos / unit))),
  ],
};
