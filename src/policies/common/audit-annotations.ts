import { createHash } from "node:crypto";
import type { Context } from "../../sdk/context.ts";

const MAX_KEY = 63;

const valuesByKey = () => new Map<string, Set<string>>();

/** A webhook's key can have no slash, since the API server puts the webhook's name and one before it. */
function keyOf(policy: string, key: string): string {
  const whole = `${policy}.${key}`.replace(/[^\w.-]/g, ".");
  if (whole.length <= MAX_KEY) return whole;
  return `${whole.slice(0, MAX_KEY - 9)}-${createHash("sha256").update(whole).digest("hex").slice(0, 8)}`;
}

/** The different values that a review gives one key are joined. */
export function annotate(context: Context, policy: string, key: string, value: string): void {
  const [all, name] = [context.once(valuesByKey), keyOf(policy, key)];
  const values = (all.get(name) ?? new Set<string>()).add(value);
  all.set(name, values);
  context.audit(name, [...values].join(", "));
}
