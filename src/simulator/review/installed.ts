import { fileURLToPath } from "node:url";
import { readObjects } from "../../documents/objects.ts";
import { qualifiedName, type KubeObject, type StoredObject } from "../../kube/objects.ts";
import { groupKind, pluralOf } from "../../kube/state-kinds.ts";
import type { OfflineEngine } from "../open-engine.ts";

const SCC_PLUGIN = "security.openshift.io/SecurityContextConstraint";
const STANDARD_SCCS = fileURLToPath(new URL("../../../../deploy/openshift/sccs.yaml", import.meta.url));

const idOf = (object: KubeObject) =>
  `${groupKind(object)}/${qualifiedName(object.metadata?.name ?? "", object.metadata?.namespace)}`;

/** An install brings the standard SCCs, so files that hold none only leave them out. The user's own objects stand. */
export async function assumeStandardSccs({ links, source }: OfflineEngine, manifests: readonly KubeObject[]) {
  if (source.live || !links.some(({ name }) => name === SCC_PLUGIN)) return;
  const kinds = await source.discover("security.openshift.io");
  const sccs = kinds.find(({ kind }) => kind === "SecurityContextConstraints");
  if (sccs && (await source.count(sccs)) > 0) return;
  const given = new Set(manifests.map(idOf));
  for (const { value } of (await readObjects(STANDARD_SCCS)).objects) {
    const { apiVersion, kind, metadata } = value;
    const held = await source.get(
      { apiVersion, kind, resource: pluralOf(kind) },
      metadata.name ?? "",
      metadata.namespace,
    );
    if (!held && !given.has(idOf(value))) source.put(value as StoredObject);
  }
}
