// The config's `webhook.matchConditions`, which in a review only the API server evaluates.
import type { Policy } from "../../admission/policy.ts";
import { compileConditions, firstUnmet, type Condition } from "../../policies/common/conditions.ts";
import { Expressions } from "../../policies/common/expressions.ts";
import { Results, Review } from "../../policies/common/review.ts";
import { environmentFor } from "../../policies/kubernetes/environments.ts";
import type { HookSettings } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";

const compiled = new WeakMap<object, readonly Condition[]>();

/** One that asks the authorizer is about a requester, whom a stored object lacks. */
function compile(given: NonNullable<HookSettings["matchConditions"]>): Condition[] {
  return given.flatMap((condition) => {
    const expressions = new Expressions();
    const at = { document: 0, path: ["webhook", "matchConditions"] };
    const own = compileConditions(expressions, environmentFor("checks", false), [condition], at);
    return expressions.authorizes ? [] : own;
  });
}

export function isCalledFor({ webhook: { matchConditions } }: Policy, request: AdmissionRequest): boolean {
  if (!matchConditions?.length) return true;
  const conditions = compiled.get(matchConditions) ?? compile(matchConditions);
  compiled.set(matchConditions, conditions);
  return firstUnmet(conditions, new Results(new Review(request)).forConditions)?.isError !== false;
}
