// A cluster that is a set of objects from files.
import { randomUUID } from "node:crypto";
import { readObjects, type SourceObject } from "../documents/objects.ts";
import { faultAt } from "../documents/read.ts";
import { withAggregatedRules } from "../kube/aggregation.ts";
import { dropUnstoredNulls } from "../kube/defaults/defaults.ts";
import { isMistyped } from "../kube/known-kinds.ts";
import { cloneJson, equalJson } from "../kube/json.ts";
import { groupOf, type KindRef, type ListOptions, qualifiedName, type StoredObject } from "../kube/objects.ts";
import type { ClusterSource } from "./api.ts";
import { groupKind, servedKinds } from "../kube/state-kinds.ts";
import { matchesSelector } from "../kube/selectors.ts";

/** Reads a file or a folder. */
export async function loadState(path: string): Promise<StoredObject[]> {
  const { objects, faults } = await readObjects(path);
  if (faults[0]) throw faults[0];
  return asState(objects);
}

/** An object may be given twice, as overlapping exports do, but only with the same content. */
export function asState(objects: readonly SourceObject[]): StoredObject[] {
  const seen = new Map<string, SourceObject>();
  for (const source of objects) {
    dropUnstoredNulls(source.value);
    const { apiVersion, kind, metadata } = source.value;
    // No plugin would ever see it. A state serves its objects at any version.
    if (isMistyped(groupOf(apiVersion), "v1", kind))
      throw faultAt(source, ["kind"], `${apiVersion} has no kind ${JSON.stringify(kind)}; check its spelling and case`);
    if (!metadata.name) throw faultAt(source, ["metadata", "name"], `the ${kind} has no metadata.name`);
    const name = qualifiedName(metadata.name, metadata.namespace);
    const key = `${groupKind(source.value)}/${name}`;
    const first = seen.get(key);
    if (!first) seen.set(key, source);
    else if (!equalJson(first.value, source.value)) {
      throw faultAt(source, [], `${kind} ${name} is also at ${first.file}:${first.lineOf()}, with different content`);
    }
  }
  return withAggregatedRules(Array.from(seen.values(), ({ value }) => value as StoredObject));
}

export function stateSource(objects: StoredObject[]): ClusterSource {
  const kinds = new Map<string, Map<string, StoredObject>>();
  for (const object of objects) {
    const key = groupKind(object);
    const byName = kinds.get(key) ?? new Map<string, StoredObject>();
    kinds.set(key, byName.set(qualifiedName(object.metadata.name, object.metadata.namespace), object));
  }
  const all = (kind: KindRef) => [...(kinds.get(groupKind(kind))?.values() ?? [])];
  const within = (kind: KindRef, { namespace, labels, selector = {} }: ListOptions) =>
    all(kind)
      .filter(({ metadata }) => !namespace || metadata.namespace === namespace)
      .filter(({ metadata }) =>
        [{ matchLabels: labels }, selector].every((it) => matchesSelector(it, metadata.labels)),
      );
  const served = servedKinds(objects);

  return {
    live: false,
    watch(kind, sink) {
      const list = sink.replace();
      list.add(within(kind, kind));
      list.commit();
      sink.fresh();
    },
    get: async (kind, name, namespace) => cloneJson(kinds.get(groupKind(kind))?.get(qualifiedName(name, namespace))),
    async *pages(kind, options = {}) {
      const page = within(kind, options).slice(0, options.limit);
      if (page.length > 0) yield cloneJson(page);
    },
    count: async (kind, namespace) => within(kind, { namespace }).length,
    async write({ apiVersion, kind }, change) {
      if (change.verb === "delete") return undefined;
      const written = { apiVersion, kind, ...cloneJson(change.object) };
      // What a caller may go on to use, for example in an owner reference.
      if (change.verb === "apply") written.metadata.uid ??= randomUUID();
      if (change.verb === "create") {
        const uid = (written.metadata.uid = randomUUID());
        written.metadata.name ||= (written.metadata.generateName ?? "") + uid.slice(0, 5);
      }
      return written as StoredObject;
    },
    reviewAccess: () => Promise.reject(new Error("a state has no authorizer: access is judged from its RBAC objects")),
    discover: async (group) =>
      cloneJson(served.filter((it) => group === undefined || groupOf(it.apiVersion) === group)),
    close: () => Promise.resolve(),
  };
}
