// Kubernetes' own policies. Each binding, with the policy that it names, is one policy of the plan.
import { isObject } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { pluralOf } from "../../kube/state-kinds.ts";
import type { Family, Gathered, Gathering } from "../family.ts";

const specOf = ({ spec }: StoredObject) => (isObject(spec) ? spec : {});

/** Those that cannot refuse run first, since a refusal ends the chain and their warnings would be lost. */
function rank(binding: StoredObject): number {
  const actions = specOf(binding).validationActions;
  return Number(Array.isArray(actions) && actions.includes("Deny"));
}

function bound(prefix: string, kind: string, load: Family["load"]): Family {
  function gather(documents: readonly StoredObject[]): Gathering {
    const byName = new Map(documents.filter((it) => it.kind === kind).map((it) => [it.metadata.name, it]));
    const unbound = new Set(byName.values());
    const policies: Gathered[] = [];
    const unused: Gathering["unused"][number][] = [];
    for (const binding of documents.filter((it) => it.kind !== kind).sort((left, right) => rank(left) - rank(right))) {
      const { policyName = "" } = specOf(binding);
      const policy = typeof policyName === "string" && byName.get(policyName);
      if (policy) {
        unbound.delete(policy);
        policies.push({ name: `${prefix}/${binding.metadata.name}`, documents: [binding, policy] });
      } else unused.push({ document: binding, why: `does nothing: there is no ${kind} ${JSON.stringify(policyName)}` });
    }
    for (const document of unbound) unused.push({ document, why: "does nothing: it has no binding" });
    return { policies, unused };
  }
  const kinds = [kind, `${kind}Binding`].map((it) => ({ kind: it, resource: pluralOf(it) }));
  return { prefix, group: "admissionregistration.k8s.io", versions: ["v1", "v1beta1", "v1alpha1"], kinds, gather, load };
}

export const validatingAdmission = bound("vap", "ValidatingAdmissionPolicy", () => import("./validating.ts"));

export const mutatingAdmission = bound("map", "MutatingAdmissionPolicy", () => import("./mutating.ts"));
