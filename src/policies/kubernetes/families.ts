// Kubernetes' own policies. Each binding, with the policy that it names, is one policy of the plan.
import { isObject } from "../../kube/json.ts";
import { groupOf, type StoredObject } from "../../kube/objects.ts";
import { pluralOf } from "../../kube/state-kinds.ts";
import type { Family, Gathered, Gathering } from "../family.ts";

const specOf = (document: StoredObject | undefined) => (isObject(document?.spec) ? document.spec : {});

/**
 * Those that cannot refuse run first, since a refusal ends the chain and their warnings would be lost. Mutators that are
 * called alike come together, so that they can share a webhook.
 */
function rank({ documents: [binding, policy] }: Gathered): number {
  const { validationActions: actions } = specOf(binding);
  if (Array.isArray(actions)) return Number(actions.includes("Deny"));
  const { reinvocationPolicy, failurePolicy } = specOf(policy);
  return 2 * Number(reinvocationPolicy === "IfNeeded") + Number(failurePolicy === "Ignore");
}

function definesParamsOf(policy: StoredObject, definition: StoredObject): boolean {
  const [{ paramKind }, { group, names }] = [specOf(policy), specOf(definition)];
  if (!isObject(paramKind) || !isObject(names) || typeof paramKind.apiVersion !== "string") return false;
  return paramKind.kind === names.kind && groupOf(paramKind.apiVersion) === group;
}

function bound(prefix: string, kind: string, load: Family["load"]): Family {
  function gather(documents: readonly StoredObject[], definitions: readonly StoredObject[]): Gathering {
    const byName = new Map(documents.filter((it) => it.kind === kind).map((it) => [it.metadata.name, it]));
    const unbound = new Set(byName.values());
    const policies: Gathered[] = [];
    const unused: Gathering["unused"][number][] = [];
    for (const binding of documents.filter((it) => it.kind !== kind)) {
      const { policyName = "" } = specOf(binding);
      const policy = typeof policyName === "string" && byName.get(policyName);
      if (policy) {
        unbound.delete(policy);
        policies.push({
          name: `${prefix}/${binding.metadata.name}`,
          documents: [binding, policy, ...definitions.filter((it) => definesParamsOf(policy, it))],
        });
      } else unused.push({ document: binding, why: `does nothing: there is no ${kind} ${JSON.stringify(policyName)}` });
    }
    for (const document of unbound) unused.push({ document, why: "does nothing: it has no binding" });
    return { policies: policies.sort((left, right) => rank(left) - rank(right)), unused };
  }
  const kinds = [kind, `${kind}Binding`].map((it) => ({ kind: it, resource: pluralOf(it) }));
  return {
    prefix,
    group: "admissionregistration.k8s.io",
    versions: ["v1", "v1beta1", "v1alpha1"],
    kinds,
    marks: /kyverno\.io\/(?:category|severity|scored|disabled)$/,
    gather,
    load,
  };
}

export const validatingAdmission = bound("vap", "ValidatingAdmissionPolicy", () => import("./validating.ts"));

export const mutatingAdmission = bound("map", "MutatingAdmissionPolicy", () => import("./mutating.ts"));
