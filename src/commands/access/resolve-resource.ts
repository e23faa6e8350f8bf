// From a resource as people type it to the group and plural that RBAC knows it by.
import type { ClusterSource } from "../../cluster/api.ts";
import { InputError } from "../../base/errors.ts";
import { isApiError } from "../../kube/api-error.ts";
import { groupOf } from "../../kube/objects.ts";
import type { PolicyRule } from "../../kube/rbac.ts";
import * as shape from "../../kube/shape.ts";
import { KNOWN_RESOURCES, type NamedResource } from "./known-resources.ts";
import { word } from "./output.ts";

const CRDS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  resource: "customresourcedefinitions",
};

const crdSpec = shape.object({
  group: shape.string,
  names: shape.object({ plural: shape.string, singular: shape.string, shortNames: shape.strings }),
});

async function served(source: ClusterSource): Promise<NamedResource[]> {
  const kinds = await source.discover();
  return kinds.map(({ apiVersion, kind, resource }) => ({
    group: groupOf(apiVersion),
    resource,
    aliases: [kind.toLowerCase()],
  }));
}

/** For their short names, which someone who may not list CRDs does without. */
async function defined(source: ClusterSource): Promise<NamedResource[]> {
  const found: NamedResource[] = [];
  try {
    for await (const page of source.pages(CRDS)) {
      for (const { spec } of page.filter((crd) => !crdSpec(crd.spec))) {
        const { group, names } = spec as shape.Infer<typeof crdSpec>;
        const aliases = [...(names?.shortNames ?? []), ...(names?.singular ? [names.singular] : [])];
        if (group && names?.plural) found.push({ group, resource: names.plural, aliases });
      }
    }
  } catch (error) {
    if (!isApiError(error, 403)) throw error;
  }
  return found;
}

/** Some rights are on resources that no server serves, such as `routes/custom-host` outside OpenShift. */
function granted(rules: readonly PolicyRule[]): NamedResource[] {
  return rules.flatMap(({ apiGroups, resources }) =>
    (apiGroups ?? [])
      .filter((group) => group !== "*")
      .flatMap((group) => (resources ?? []).map((it) => ({ group, resource: it.split("/")[0] ?? "", aliases: [] }))),
  );
}

/** Takes `NAME`, `NAME.GROUP` and `NAME.VERSION.GROUP`, where a name is a plural, a singular, a kind or a short name. */
export async function resolveResource(
  type: string,
  source: ClusterSource,
  rules: readonly PolicyRule[],
): Promise<{ group: string; resource: string }> {
  const [, name, version, group] =
    /^([\w*-]+)(?:\.(?:(v\d+(?:(?:alpha|beta)\d+)?)(?:\.|$))?([\w*.-]*))?$/.exec(type.toLowerCase()) ?? [];
  if (name === undefined) throw new InputError(`${word(type)} is no resource: expected one such as pods or jobs.batch`);
  if (name === "*") return { group: group ?? "*", resource: "*" };

  const isNamed = (it: NamedResource) =>
    (it.resource === name || it.aliases.includes(name)) &&
    (group === undefined || it.group === group || it.group === `${version}.${group}`);
  // As with kubectl, Kubernetes' own kinds win, and among them the core group.
  const known = KNOWN_RESOURCES.find(isNamed);
  if (known) return { group: known.group, resource: known.resource };
  for (const candidates of [() => served(source), () => defined(source), () => granted(rules)]) {
    const found = new Map((await candidates()).filter(isNamed).map((it) => [`${it.resource}.${it.group}`, it]));
    if (found.size > 1) throw new InputError(`${type} could be ${[...found.keys()].sort().map(word).join(" or ")}`);
    for (const only of found.values()) return { group: only.group, resource: only.resource };
  }
  if (group === undefined) {
    throw new InputError(`the cluster has no resource named ${name}; to ask all the same, spell it PLURAL.GROUP`);
  }
  console.error(`sluice: the cluster has no resource ${type}, so only wildcards can grant it`);
  return { group, resource: name };
}
