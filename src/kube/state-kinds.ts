// Discovery without a server: the kinds that a state's CRDs define, and those that its objects have.
import { groupOf, type ServedKind, type StoredObject } from "./objects.ts";
import * as shape from "./shape.ts";

const crdSpec = shape.object({
  group: shape.string,
  scope: shape.string,
  names: shape.object({ kind: shape.string, plural: shape.string }),
  versions: shape.list(shape.object({ name: shape.string, served: shape.boolean })),
});

/** The same for every version of a kind. */
export function groupKind({ apiVersion = "", kind }: { apiVersion?: string; kind?: string }): string {
  return `${groupOf(apiVersion)}/${kind}`;
}

/** Kubernetes prefers stable to beta to alpha, then higher numbers, and puts other names last. */
function byPreference(left: string, right: string): number {
  const rank = (version: string) => {
    const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
    if (major === undefined) return 0;
    return (stage === "alpha" ? 1 : stage === "beta" ? 2 : 3) * 1e12 + Number(major) * 1e6 + Number(minor);
  };
  return rank(right) - rank(left) || left.localeCompare(right);
}

function definedKind(crd: StoredObject): ServedKind[] {
  if (crdSpec(crd.spec)) return [];
  const { group, scope, names, versions } = crd.spec as shape.Infer<typeof crdSpec>;
  const served = (versions ?? []).flatMap((it) => (it.name && it.served !== false ? [it.name] : []));
  const [version] = served.sort(byPreference);
  if (!group || !version || !names?.kind || !names.plural) return [];
  const apiVersion = `${group}/${version}`;
  return [{ apiVersion, kind: names.kind, resource: names.plural, namespaced: scope !== "Cluster" }];
}

/** Only a CRD states the plural, so without one it follows English. */
export function pluralOf(kind: string): string {
  const lower = kind.toLowerCase();
  if (/(?:ss|us|S|x|ch|sh)$/.test(kind)) return `${lower}es`;
  return lower.endsWith("s") ? lower : `${lower.replace(/(?<![aeiou])y$/, "ie")}s`;
}

export function servedKinds(objects: readonly StoredObject[]): ServedKind[] {
  const crds = objects.filter((it) => groupKind(it) === "apiextensions.k8s.io/CustomResourceDefinition");
  const kinds = new Map(crds.flatMap(definedKind).map((kind) => [groupKind(kind), kind]));
  for (const { apiVersion = "", kind = "", metadata } of objects) {
    const key = groupKind({ apiVersion, kind });
    if (!kinds.has(key))
      kinds.set(key, { apiVersion, kind, resource: pluralOf(kind), namespaced: !!metadata.namespace });
  }
  return [...kinds.values()];
}
