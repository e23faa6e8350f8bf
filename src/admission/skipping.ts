// Why a policy whose rules match a request does not judge it.
import type { StoredObject } from "../kube/objects.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { isExempt } from "./exemptions.ts";
import type { Policy } from "./policy.ts";
import { resultOf, type PolicyResult } from "./result.ts";
import type { Step } from "./routes.ts";
import { ruleSelects, selectsObject, type NamespaceLookup } from "./selecting.ts";

/** `undefined` where the policy must judge. It throws if the namespaces cannot be read. */
export function skipOf(
  { owner, selecting }: Step<Policy>,
  phase: Phase,
  request: AdmissionRequest,
  lookup: NamespaceLookup,
  parent?: StoredObject,
): PolicyResult | undefined {
  if (selecting && !selecting.some((rule) => ruleSelects(rule, request, lookup))) {
    const selector = selecting.some((rule) => selectsObject(rule, request)) ? "namespaceSelector" : "objectSelector";
    return resultOf(owner, phase, "skipped", `its ${selector} does not match`);
  }
  for (const exemption of owner.exemptions)
    if (isExempt(exemption, request, lookup, parent)) return resultOf(owner, phase, "exempted", exemption.reason);
  return undefined;
}
