// From policies' documents, in files or in a cluster, to the sources of a plan's policies.
import { createHash } from "node:crypto";
import { InputError } from "../../base/errors.ts";
import { equalJson, isObject, stringifyJson } from "../../kube/json.ts";
import { qualifiedName, versionOf, type StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { FAMILIES, familyOf } from "../../policies/catalogue.ts";
import type { CelSource } from "../spec.ts";
import { DEFAULT_SETTINGS } from "../../policies/family.ts";

export interface PlacedDocument {
  readonly object: StoredObject;
  /** Absent for an object of the cluster. */
  readonly file?: string;
  readonly place: string;
}

export interface CelPolicy {
  readonly name: string;
  readonly place: string;
  readonly source: CelSource;
}

export interface CelPolicies {
  readonly policies: readonly CelPolicy[];
  /** Each names a document that has no effect. */
  readonly notices: readonly string[];
}

export const titleOf = ({ kind, metadata }: StoredObject) =>
  `${kind} ${qualifiedName(metadata.name, metadata.namespace)}`;

export const identityOf = (object: StoredObject) =>
  `${groupKind(object)}/${qualifiedName(object.metadata.name, object.metadata.namespace)}`;

/** Without what a cluster changes by itself, so that a policy keeps its key. */
function essenceOf(object: StoredObject): StoredObject {
  const { apiVersion, kind, metadata, spec } = object;
  const marks = familyOf(object)?.marks;
  const [labels, annotations] = [metadata.labels, metadata.annotations].map((all) => {
    const kept = Object.entries(all ?? {}).filter(([key]) => marks?.test(key));
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  });
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace: metadata.namespace, labels, annotations },
    spec,
  };
}

const isDefinition = (object: StoredObject) => groupKind(object) === "apiextensions.k8s.io/CustomResourceDefinition";

/** A definition among the policies tells the plural and the scope of a kind that they read. */
function namesIn(definition: StoredObject): StoredObject {
  const { group, scope, names, versions } = isObject(definition.spec) ? definition.spec : {};
  const served = [versions].flat().flatMap((it) => (isObject(it) ? { name: it.name, served: it.served } : []));
  return { ...definition, spec: { group, scope, names, versions: served } };
}

function check({ object, place }: PlacedDocument, first: PlacedDocument | undefined, versions: readonly string[]) {
  const fault = (text: string) => new InputError(`${place}: ${text}`);
  if (!object.metadata.name) throw fault(`the ${object.kind} has no metadata.name`);
  if (!versions.includes(versionOf(object.apiVersion ?? "")))
    throw fault(`${titleOf(object)} has the apiVersion ${object.apiVersion}; Sluice knows ${versions.join(", ")}`);
  if (first && !equalJson(first.object.spec, object.spec))
    throw fault(`${titleOf(object)} is also at ${first.place}, with different content`);
}

export function gatherPolicies(documents: readonly PlacedDocument[], settings = DEFAULT_SETTINGS): CelPolicies {
  const notices: string[] = [];
  const definitions: StoredObject[] = [];
  const distinct = new Map<string, PlacedDocument>();
  for (const document of documents) {
    const { object, place } = document;
    const family = familyOf(object);
    if (isDefinition(object)) {
      const definition = namesIn(object);
      definitions.push(definition);
      distinct.set(identityOf(object), { ...document, object: definition });
      continue;
    }
    if (!family) {
      notices.push(`${place}: ${object.kind} (${object.apiVersion}) is left out: Sluice does not run this kind`);
      continue;
    }
    check(document, distinct.get(identityOf(object)), family.versions);
    distinct.set(identityOf(object), document);
  }
  const placed = (object: StoredObject) => distinct.get(identityOf(object)) as PlacedDocument;
  const objects = Array.from(distinct.values(), ({ object }) => object);
  const policies = FAMILIES.flatMap((family) => {
    const gathering = family.gather(
      objects.filter((it) => familyOf(it) === family),
      definitions,
      { all: objects, settings },
    );
    for (const { document, why } of gathering.unused)
      notices.push(`${placed(document).place}: ${titleOf(document)} ${why}`);
    return gathering.policies.map(({ name, documents: own }) => {
      const json = stringifyJson(own.map(essenceOf));
      const digest = createHash("sha256").update(json).update(settings.httpHosts.join()).digest("hex");
      const places = own.map(placed).map(({ file, place }) => ({ file, place }));
      return { name, place: places[0]?.place ?? "", source: { family: family.prefix, json, settings, digest, places } };
    });
  });
  return { policies, notices };
}
