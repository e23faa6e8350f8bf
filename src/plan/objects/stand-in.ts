// A replica that starts after an enforcing policy was broken lacks the version that the others still run. It must not
// admit what that version would judge, so it refuses all that the broken one matches.
import { isObject } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { specOf } from "./compile.ts";

/** Of the status's condition. Kyverno gives another reason, and what only it has run is no loss. */
export const IN_FORCE = { type: "WebhookConfigured", reason: "Registered" };

export const CANNOT_JUDGE = "the policy cannot judge until it is repaired: see its status";

export function conditionsIn({ status }: StoredObject): Record<string, unknown>[] {
  const holder = isObject(status) && isObject(status.conditionStatus) ? status.conditionStatus : status;
  return isObject(holder) && Array.isArray(holder.conditions) ? holder.conditions.filter(isObject) : [];
}

export const wasInForce = (object: StoredObject) =>
  conditionsIn(object).some(({ type, reason }) => type === IN_FORCE.type && reason === IN_FORCE.reason);

/** To try in turn, as the fault may be in its conditions. None for a policy that an error would not make refuse. */
export function standInsFor(object: StoredObject): StoredObject[] {
  const { matchConstraints, matchConditions, autogen, failurePolicy, validationActions, evaluation } = specOf(object);
  const refuses = !Array.isArray(validationActions) || validationActions.includes("Deny");
  if (object.kind?.includes("Generating") || failurePolicy === "Ignore" || !refuses) return [];
  const { admission, background } = isObject(evaluation) ? evaluation : {};
  const spec = {
    matchConstraints,
    autogen: isObject(autogen) ? { podControllers: autogen.podControllers } : undefined,
    evaluation: { admission, background },
    validations: [{ expression: "false", message: CANNOT_JUDGE }],
  };
  const kind = object.kind?.replace("Mutating", "Validating");
  return [{ ...spec, matchConditions }, spec].map((it) => ({ ...object, kind, spec: it }));
}
