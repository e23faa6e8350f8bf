// Small checks that most of these plugins make.
import { expectShape, Refusal, type shape, type PolicyRule, type StoredObject, type View } from "../../../sdk/index.ts";

type Text = string | null | undefined;

export const invalid = (field: string, message: string, code = 400) => new Refusal(`${field}: ${message}`, code);

/** A field of the wrong type gets 500, as does an object that rancher-webhook cannot decode. */
export const decode = <T>(form: shape.Shape<T>, value: unknown, label = "object"): T =>
  expectShape(form, value, label, 500);

export function refuseAll(faults: readonly string[], code = 400): void {
  if (faults.length > 0) throw new Refusal(faults.join("; "), code);
}

export function required(field: string, value: Text): string {
  if (!value) throw invalid(field, "is required");
  return value;
}

/** Empty equals absent. */
export function checkFixed(field: string, value: Text, old: Text): void {
  if ((value ?? "") !== (old ?? "")) throw invalid(field, "is immutable");
}

/** The object that a field names, read live if the snapshot lacks it. */
export async function referenced<T extends StoredObject>(
  view: View<T>,
  {
    field,
    noun,
    name,
    namespace,
    code,
  }: { field: string; noun: string; name: Text; namespace?: string; code?: number },
): Promise<T> {
  const found = await view.getOrFetch(required(field, name), namespace);
  if (!found) throw invalid(field, `the ${noun} ${name} does not exist${namespace ? ` in ${namespace}` : ""}`, code);
  return found;
}

/** An object of a cluster lives in the namespace of that cluster's name. */
export async function checkHomeCluster(clusters: View, field: string, name: Text, namespace: Text): Promise<void> {
  if (required(field, name) !== namespace) throw invalid(field, `must equal the namespace, ${namespace}`);
  await referenced(clusters, { field, noun: "cluster", name });
}

function faultsOfRule(rule: PolicyRule, namespaced: boolean): string[] {
  const has = (field: keyof PolicyRule) => Boolean(rule[field]?.length);
  const lacking = (...fields: (keyof PolicyRule)[]) =>
    fields.filter((field) => !has(field)).map((field) => `${field}: needs at least one value`);
  if (!has("nonResourceURLs")) return lacking("verbs", "apiGroups", "resources");
  const faults = lacking("verbs");
  if (namespaced) faults.push("nonResourceURLs: a namespaced rule cannot have URLs");
  if (has("apiGroups") || has("resources") || has("resourceNames")) {
    faults.push("nonResourceURLs: a rule is for URLs or for resources, not both");
  }
  return faults;
}

/** What Kubernetes would refuse in a Role or ClusterRole with these rules. */
export function ruleFaults(
  field: string,
  rules: readonly PolicyRule[] | null | undefined,
  namespaced = false,
): string[] {
  return (rules ?? []).flatMap((rule, at) => faultsOfRule(rule, namespaced).map((fault) => `${field}[${at}].${fault}`));
}
