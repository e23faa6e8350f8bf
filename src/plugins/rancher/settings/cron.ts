// Schedules as robfig/cron 1.2 reads them, which is what Rancher runs them with.
import { parseGoDuration } from "../../../sdk/kube.ts";
import { parseInteger } from "../common/go-values.ts";

const DESCRIPTORS = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
const EVERY = "@every ";

interface Field {
  readonly label: string;
  readonly min: number;
  readonly max: number;
  /** The first stands for `min`. */
  readonly names?: readonly string[];
}

const FIELDS: readonly Field[] = [
  { label: "minute", min: 0, max: 59 },
  { label: "hour", min: 0, max: 23 },
  { label: "day of the month", min: 1, max: 31 },
  { label: "month", min: 1, max: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { label: "day of the week", min: 0, max: 6, names: "sun mon tue wed thu fri sat".split(" ") },
];

/** `NaN` if it is neither a name nor an integer. */
function valueOf(text: string, { min, names = [] }: Field): number {
  const at = names.indexOf(text.toLowerCase());
  return at < 0 ? Number(parseInteger(text)) : min + at;
}

function isRange(item: string, field: Field): boolean {
  const [range = "", step = "1", ...moreSteps] = item.split("/");
  if (moreSteps.length > 0 || (parseInteger(step) ?? 0n) < 1n) return false;
  const [from = "", to = from, ...moreEnds] = range.split("-");
  if (from === "*" || from === "?") return true;
  const [first, last] = [valueOf(from, field), valueOf(to, field)];
  return moreEnds.length === 0 && field.min <= first && first <= last && last <= field.max;
}

export function cronFault(schedule: string): string | undefined {
  if (schedule.startsWith("@")) {
    const isInterval = schedule.startsWith(EVERY) && parseGoDuration(schedule.slice(EVERY.length)) !== undefined;
    return isInterval || DESCRIPTORS.includes(schedule)
      ? undefined
      : `must be one of ${DESCRIPTORS.join(", ")}, or @every and a duration`;
  }
  const parts = schedule.split(/\p{White_Space}+/u).filter(Boolean);
  if (parts.length !== FIELDS.length)
    return `must be a cron schedule of ${FIELDS.length} fields, but has ${parts.length}`;
  const bad = FIELDS.find((field, at) => parts[at]?.split(",").some((item) => item && !isRange(item, field)));
  return (
    bad &&
    `the schedule's ${bad.label} must be * or list values and ranges from ${bad.min} to ${bad.max}, with steps from 1`
  );
}
