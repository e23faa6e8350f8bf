// A test's policies, compiled.
import type { SourceObject } from "../../documents/objects.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { placed } from "../../plan/documents/compile.ts";
import { gatherPolicies, titleOf, type PlacedDocument } from "../../plan/documents/gather.ts";
import type { CelSource } from "../../plan/spec.ts";
import { FAMILIES, familyOf } from "../../policies/catalogue.ts";
import type { Family } from "../../policies/family.ts";
import { checkException } from "../../policies/kyverno/exceptions.ts";
import { GeneratingPolicy } from "../../policies/kyverno/generating.ts";
import { MutatingPolicy } from "../../policies/kyverno/mutating.ts";
import { ValidatingPolicy } from "../../policies/kyverno/validating.ts";
import { bind, type Bound } from "./native.ts";

export interface Compiled {
  /** The policy's own, also where it runs through a binding. */
  readonly document: StoredObject;
  readonly policy: ValidatingPolicy | MutatingPolicy | GeneratingPolicy | Bound;
}

export interface Policies {
  /** In the order in which they run. */
  readonly compiled: readonly Compiled[];
  /** By name: why Sluice does not run it. */
  readonly lacking: ReadonlyMap<string, string>;
}

const CLASSES = { vpol: ValidatingPolicy, mpol: MutatingPolicy, gpol: GeneratingPolicy };

/** In a test, a policy with no binding is bound to all that it matches. */
function missingBindings(documents: readonly PlacedDocument[]): PlacedDocument[] {
  return documents.flatMap(({ object: { apiVersion, kind, metadata }, place }) => {
    const isBinding = ({ object }: PlacedDocument) =>
      object.kind === `${kind}Binding` && (object.spec as { policyName?: string } | null)?.policyName === metadata.name;
    if (!kind?.endsWith("AdmissionPolicy") || documents.some(isBinding)) return [];
    const spec = { policyName: metadata.name };
    return { place, object: { apiVersion, kind: `${kind}Binding`, metadata: { name: `for ${metadata.name}` }, spec } };
  });
}

async function compile(source: CelSource): Promise<Compiled | undefined> {
  const { family, settings } = source;
  if (family === "polex") return placed(source, checkException).then(() => undefined);
  if (family === "vpol" || family === "mpol" || family === "gpol") {
    const policy = await placed(source, (documents) => new CLASSES[family](documents, settings));
    return { document: policy.document, policy };
  }
  const { default: make } = await (FAMILIES.find(({ prefix }) => prefix === family) as Family).load();
  return placed(source, (documents) => ({
    document: documents[1] as StoredObject,
    policy: bind(documents, (it) => make(it, settings)),
  }));
}

/** Throws an `InputError` for one that does not compile. Every exception counts. */
export async function compilePolicies(objects: readonly SourceObject[]): Promise<Policies> {
  const all = objects.map(({ value, file, lineOf }) => ({
    object: value as StoredObject,
    file,
    place: `${file}:${lineOf()}`,
  }));
  const exceptionNamespaces = all.map(({ object }) => object.metadata.namespace ?? "");
  const { policies } = gatherPolicies([...all, ...missingBindings(all)], { exceptionNamespaces, httpHosts: [] });
  const compiled: Compiled[] = [];
  for (const { source } of policies) {
    const one = await compile(source);
    if (one) compiled.push(one);
  }
  // Mutators run in the order of their files here, which is what a test's patched objects were made with.
  const rankOf = ({ document }: Compiled) =>
    FAMILIES.indexOf(familyOf(document) as Family) * all.length +
    all.findIndex(({ object }) => titleOf(object) === titleOf(document));
  const lacking = all.flatMap(({ object, place }) =>
    familyOf(object) ? [] : [[object.metadata.name, `${place}: Sluice does not run the kind ${object.kind}`] as const],
  );
  return { compiled: compiled.sort((left, right) => rankOf(left) - rankOf(right)), lacking: new Map(lacking) };
}
