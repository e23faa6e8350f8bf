// Kyverno's CEL kinds. Each object is one policy of the plan, which also holds the exceptions that name it.
import { isObject, stringifyJson } from "../../kube/json.ts";
import { qualifiedName, type StoredObject } from "../../kube/objects.ts";
import { pluralOf } from "../../kube/state-kinds.ts";
import type { Family, Gathering, PolicySettings } from "../family.ts";
import { EXCEPTION, homeOf, KYVERNO_GROUP } from "./names.ts";

const specOf = (document: StoredObject) => (isObject(document.spec) ? document.spec : {});

/** Only a file can hold one with no namespace. */
const counts = ({ metadata: { namespace } }: StoredObject, { exceptionNamespaces }: PolicySettings) =>
  !namespace || exceptionNamespaces.includes(namespace);

function exceptionsByPolicy(documents: readonly StoredObject[], settings: PolicySettings) {
  const found = new Map<string, Set<StoredObject>>();
  for (const exception of documents.filter((it) => it.kind === EXCEPTION && counts(it, settings)))
    for (const ref of [specOf(exception).policyRefs].flat().filter(isObject)) {
      const key = stringifyJson([ref.kind, ref.name]);
      found.set(key, (found.get(key) ?? new Set<StoredObject>()).add(exception));
    }
  return found;
}

/** Those whose kind or plural the policy spells. */
function definitionsFor(policy: StoredObject, definitions: readonly StoredObject[]): StoredObject[] {
  const text = definitions.length > 0 ? stringifyJson(specOf(policy)) : "";
  return definitions.filter((definition) => {
    const { group, names } = specOf(definition);
    const isSpelt = (name: unknown) => typeof name === "string" && text.includes(name);
    return isSpelt(group) && isObject(names) && (isSpelt(names.plural) || isSpelt(names.kind));
  });
}

const family = (prefix: string, kinds: readonly string[], load: Family["load"], gather: Family["gather"]): Family => ({
  prefix,
  group: KYVERNO_GROUP,
  versions: ["v1", "v1beta1", "v1alpha1"],
  kinds: kinds.map((kind) => ({ kind, resource: pluralOf(kind) })),
  marks: /kyverno\.io\/(?:category|severity|scored|disabled|priority)$/,
  gather,
  load,
});

/** They run by rank, and then by name. */
function policies(prefix: string, kind: string, rank: (policy: StoredObject) => number, load: Family["load"]): Family {
  return family(prefix, [kind, `Namespaced${kind}`], load, (documents, definitions, { all, settings }): Gathering => {
    const exceptions = exceptionsByPolicy(all, settings);
    const ranked = documents.map((policy) => ({
      name: `${prefix}/${qualifiedName(policy.metadata.name, homeOf(policy))}`,
      rank: rank(policy),
      documents: [
        policy,
        ...(exceptions.get(stringifyJson([policy.kind, policy.metadata.name])) ?? []),
        ...definitionsFor(policy, definitions),
      ],
    }));
    ranked.sort((left, right) => left.rank - right.rank || (left.name < right.name ? -1 : 1));
    return { policies: ranked, unused: [] };
  });
}

/** A refusal ends the chain, so those that only warn or audit come before it. A tenant's come last, and hold up none. */
function validatingRank(policy: StoredObject): number {
  const actions = specOf(policy).validationActions;
  const denies = !Array.isArray(actions) || actions.length === 0 || actions.includes("Deny");
  return Number(denies) + (homeOf(policy) ? 2 : 0);
}

/** The cluster's own have the last word. */
const mutatingRank = (policy: StoredObject) => Number(!homeOf(policy));

export const validating = policies("vpol", "ValidatingPolicy", validatingRank, () => import("./validating.ts"));

export const mutating = policies("mpol", "MutatingPolicy", mutatingRank, () => import("./mutating.ts"));

export const generating = policies(
  "gpol",
  "GeneratingPolicy",
  () => 0,
  () => import("./generating.ts"),
);

/** An exception judges nothing. It is in the plan so that its faults are its own, and not those of a policy. */
export const exceptions = family(
  "polex",
  [EXCEPTION],
  () => import("./exceptions.ts"),
  (documents, _definitions, { settings }) => ({
    policies: documents
      .filter((it) => counts(it, settings))
      .map((it) => ({ name: `polex/${qualifiedName(it.metadata.name, it.metadata.namespace)}`, documents: [it] })),
    unused: documents
      .filter((it) => !counts(it, settings))
      .map((document) => ({
        document,
        why: `does nothing: exceptions count only in ${settings.exceptionNamespaces.join(", ") || "files"}`,
      })),
  }),
);
