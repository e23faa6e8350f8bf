// How the API server calls a rule. Rules that are called alike can share a webhook.
import { equalJson } from "../kube/json.ts";
import type { HookSettings, Rule } from "../sdk/plugin.ts";
import type { Phase } from "../sdk/request.ts";
import type { Exemption } from "./exemptions.ts";
import type { Policy } from "./policy.ts";

/** A write waits for a trial too, and gains nothing by it. */
const TRIAL_TIMEOUT_SECONDS = 3;

export interface Calling {
  readonly settings: HookSettings;
  /** Its policies are in `warn` or `audit` mode. */
  readonly isTrial: boolean;
  /** Those that all of its policies have, and that must hold while Sluice is down. */
  readonly exemptions: readonly Omit<Exemption, "reason">[];
  /** Set where its policies are objects of the cluster. */
  readonly objects?: "cluster" | "tenant";
  /** What the API server is not asked to test, so that more rules can share the webhook. */
  readonly untested?: "objectSelector" | "selectors";
  readonly seesOwnNamespace?: boolean;
}

export interface OwnedRule<P extends Policy> {
  readonly owner: P;
  readonly rule: Rule;
  /** Its webhook has other selectors than the rule. */
  readonly isWidened?: boolean;
}

/** Spelled one way, with defaults left out, so that equal callings give equal JSON. */
export function callingOf({ owner, rule }: OwnedRule<Policy>, phase: Phase): Calling {
  const unless = <T>(value: T | undefined, standard: T) => (equalJson(value, standard) ? undefined : value);
  const isTrial = owner.mode !== "enforce";
  const failurePolicy = isTrial ? "Ignore" : unless(rule.failurePolicy, "Fail");
  const reinvocationPolicy = isTrial ? "Never" : unless(rule.reinvocationPolicy, "IfNeeded");
  const settings: HookSettings = {
    failurePolicy,
    timeoutSeconds: unless(rule.timeoutSeconds ?? (isTrial ? TRIAL_TIMEOUT_SECONDS : undefined), 10),
    namespaceSelector: unless(rule.namespaceSelector, {}),
    objectSelector: unless(rule.objectSelector, {}),
    matchConditions: unless(rule.matchConditions, []),
    matchPolicy: unless(rule.matchPolicy, "Equivalent"),
    reinvocationPolicy: phase === "mutate" ? reinvocationPolicy : undefined,
  };
  return {
    settings: Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
    isTrial,
    exemptions: failurePolicy ? [] : owner.exemptions.map(({ reason: _reason, ...conditions }) => conditions),
    ...(owner.isClusterObject && { objects: owner.tenant === undefined ? "cluster" : "tenant" }),
    ...(owner.seesOwnNamespace && failurePolicy && { seesOwnNamespace: true }),
  };
}

export const trafficOf = ({ apiGroups, apiVersions, resources, operations, scope = "*" }: Rule) => ({
  apiGroups,
  apiVersions,
  resources,
  operations,
  scope,
});
