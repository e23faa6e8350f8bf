// Where policies' documents come from.
import type { ClusterSource } from "../../cluster/api.ts";
import { readObjects } from "../../documents/objects.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { familyOf } from "../../policies/catalogue.ts";
import { validatingAdmission } from "../../policies/kubernetes/families.ts";
import { gatherPolicies, identityOf, type CelPolicies, type PlacedDocument } from "./gather.ts";
import type { PolicySettings } from "../../policies/family.ts";
import { DEFAULT_NAMESPACE, withOwnNamespace, type Trust } from "../objects/settings.ts";

export type PolicyReader = (paths: readonly string[], trust: Trust) => Promise<CelPolicies>;

/** A document in these files and folders takes the place of its namesake among `others`. */
export async function readPolicies(
  paths: readonly string[],
  others: readonly PlacedDocument[] = [],
  settings?: PolicySettings,
): Promise<CelPolicies> {
  const documents: PlacedDocument[] = [];
  const empty: string[] = [];
  for (const path of paths) {
    const { files, objects, faults } = await readObjects(path);
    if (faults[0]) throw faults[0];
    const used = new Set(objects.map(({ file }) => file));
    const unused = used.size === 0 ? [path] : files.filter((file) => !used.has(file));
    empty.push(...unused.map((it) => `${it}: it holds no policy`));
    for (const { value, file, lineOf } of objects)
      documents.push({ object: value as StoredObject, file, place: `${file}:${lineOf()}` });
  }
  const written = new Set(documents.map(({ object }) => identityOf(object)));
  const kept = others.filter(({ object }) => !written.has(identityOf(object)));
  const { policies, notices } = gatherPolicies([...kept, ...documents], settings);
  return { policies, notices: [...empty, ...notices] };
}

export const readerFor =
  (ownNamespace = DEFAULT_NAMESPACE, read = readPolicies): PolicyReader =>
  (paths, trust) =>
    read(paths, [], withOwnNamespace(trust, ownNamespace));

/** The policies that the API server itself enforces. */
export async function clusterDocuments(source: ClusterSource): Promise<PlacedDocument[]> {
  const documents: PlacedDocument[] = [];
  for (const kind of (await source.discover(validatingAdmission.group)).filter(familyOf))
    for await (const page of source.pages(kind))
      for (const object of page)
        documents.push({ object: { ...object, apiVersion: kind.apiVersion, kind: kind.kind }, place: "the cluster" });
  return documents;
}
