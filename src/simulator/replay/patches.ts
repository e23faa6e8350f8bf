// Tells a real difference between two patches from one that replaying cannot avoid.
import type { PatchOperation } from "../../admission/patch.ts";
import { equalJson, isObject, own, type JsonObject } from "../../kube/json.ts";
import { holdsStandIn } from "../../recording/redact/stand-ins.ts";
import type { Doubt } from "./trial.ts";

type Patch = readonly PatchOperation[];

/** How close to the present a time must be to have come from the clock. */
const CLOCK_SLACK_MS = 60_000;

const timeIn = (value: unknown) =>
  typeof value === "string" && /^\d{4}-\d\d-\d\dT/.test(value) ? Date.parse(value) : NaN;

/** The operations of one that the other lacks. Their order does not count. */
export function without(patch: Patch, other: Patch): PatchOperation[] {
  const left = [...other];
  return patch.filter((operation) => {
    const at = left.findIndex((candidate) => equalJson(candidate, operation));
    return at === -1 || !left.splice(at, 1);
  });
}

/** Why each differing value may differ, or `undefined` for one that has no excuse. `again` is from a second run. */
function excuses(was: unknown, now: unknown, again: unknown): (Doubt | undefined)[] {
  if (equalJson(was, now)) return [];
  if ((isObject(was) && isObject(now)) || (Array.isArray(was) && Array.isArray(now))) {
    const keys = new Set([...Object.keys(was), ...Object.keys(now)]);
    const at = (value: unknown, key: string) => own(value as JsonObject, key);
    return [...keys].flatMap((key) => excuses(at(was, key), at(now, key), at(again, key)));
  }
  if (was === undefined || now === undefined) return [undefined];
  if (typeof was === "string" && holdsStandIn(was)) return ["removed-values"];
  const isClock = timeIn(was) > 0 && Math.abs(Date.now() - timeIn(now)) < CLOCK_SLACK_MS;
  return [isClock || !equalJson(now, again) ? "varying-patch" : undefined];
}

export interface PatchDifference {
  readonly added: PatchOperation[];
  readonly removed: PatchOperation[];
  readonly doubt?: Doubt;
}

/** Operations that differ only with an excuse are left out, and give the doubt. */
export function comparePatches(was: Patch, now: Patch, again: Patch): PatchDifference {
  const removed = without(was, now);
  const repeated = without(again, was);
  let doubt: Doubt | undefined;
  const added = without(now, was).filter((operation, position) => {
    for (const [at, old] of removed.entries()) {
      const found = old.op === operation.op ? excuses(old, operation, repeated[position] ?? operation) : [undefined];
      if (found.includes(undefined)) continue;
      doubt ??= found[0];
      removed.splice(at, 1);
      return false;
    }
    return true;
  });
  return { added, removed, doubt };
}
