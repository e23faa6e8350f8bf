import type { Cluster, LiveView, Read, Reads, View } from "../sdk/reads.ts";
import { groupOf, qualifiedResource, type KindPart, type KindRef, type StoredObject } from "../kube/objects.ts";
import { selectorFaults } from "../kube/selector-faults.ts";
import { matchesSelector, type LabelSelector } from "../kube/selectors.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";
import type { Table } from "../snapshot/table.ts";
import type { ClusterCalls } from "./cluster-calls.ts";

/** Declarations hold functions, which cannot go to another thread. */
export const bareKind = ({ apiVersion, kind, resource }: KindRef): KindRef => ({ apiVersion, kind, resource });

/** The API server lists and watches one namespace or all, so a read is one part for each. They come in order. */
export function partsOf(read: Read): KindPart[] {
  const whole = { ...bareKind(read), ...(read.selector && { selector: read.selector }) };
  return read.namespaces ? [...new Set(read.namespaces)].sort().map((namespace) => ({ ...whole, namespace })) : [whole];
}

/** To find nothing there would pass for an absence. */
const outside = (alias: string, namespace = "") =>
  new Error(`reads.${alias} does not cover the namespace ${JSON.stringify(namespace)}`);

function bothSelectors(declared: LabelSelector | undefined, given: LabelSelector | undefined) {
  const [fault] = selectorFaults(given, "selector");
  if (fault) throw new Error(`${fault.field}: ${fault.message}`);
  if (!declared || !given) return declared ?? given;
  const labels = Object.entries(given.matchLabels ?? {}).map(([key, it]) => ({ key, operator: "In", values: [it] }));
  const matchExpressions = [...labels, ...(declared.matchExpressions ?? []), ...(given.matchExpressions ?? [])];
  return { ...declared, matchExpressions };
}

function liveView(alias: string, kind: KindRef, read: Read, calls: ClusterCalls): LiveView {
  const covered = (namespace: string | undefined) => {
    if (read.namespaces && !read.namespaces.includes(namespace ?? "")) throw outside(alias, namespace);
    return namespace;
  };
  return {
    async fetch(name, namespace) {
      const object = await calls.get(kind, name, covered(namespace));
      return object && matchesSelector(read.selector ?? {}, object.metadata.labels) ? object : undefined;
    },
    async fetchList({ namespace, selector: given, ...options } = {}) {
      const selector = bothSelectors(read.selector, given);
      const places = namespace ? [covered(namespace)] : partsOf(read).map((part) => part.namespace);
      const lists = await Promise.all(places.map((it) => calls.list(kind, { ...options, namespace: it, selector })));
      return lists.flat().slice(0, options.limit);
    },
  };
}

function isWithin(kind: KindRef, declared: KindRef): boolean {
  const group = declared.apiVersion === "*" ? "*" : groupOf(declared.apiVersion);
  return ["*", groupOf(kind.apiVersion)].includes(group) && ["*", kind.resource].includes(declared.resource);
}

/** The id under which the snapshot holds an index that a plugin has named. */
export type IndexIdOf = (alias: string, name: string) => string;

/** The table, once it is known to have the fields. */
function checked(table: Table, { fields }: Read): () => Table {
  let checkedLayout: unknown = null;
  return () => {
    if (table.logs.layout !== checkedLayout) {
      table.requireFields(fields);
      checkedLayout = table.logs.layout;
    }
    return table;
  };
}

function createView(alias: string, read: Read, reader: SnapshotReader, calls: ClusterCalls, idOf: IndexIdOf): View {
  const parts = read.watch === false ? [] : partsOf(read);
  const tables = new Map(parts.map((part) => [part.namespace, checked(reader.table(part), read)]));
  const whole = tables.get(undefined);
  const ids = new Map(Object.keys(read.indexes ?? {}).map((name) => [name, idOf(alias, name)]));
  const live = liveView(alias, bareKind(read), read, calls);
  const tableOf = (namespace: string | undefined) => {
    const table = whole ?? tables.get(namespace);
    if (table) return table();
    throw tables.size > 0
      ? outside(alias, namespace)
      : new Error(`reads.${alias} is not watched, so it can only be fetched`);
  };
  const fromAll = (find: (table: Table) => StoredObject[]) =>
    whole || tables.size === 0 ? find(tableOf(undefined)) : [...tables.values()].flatMap((table) => find(table()));
  const get: View["get"] = (name, namespace) => tableOf(namespace).get(name ?? "", namespace ?? "");
  return {
    get,
    ...live,
    list: (namespace) => (namespace === undefined ? fromAll((it) => it.list()) : tableOf(namespace).list(namespace)),
    byIndex(index, key) {
      const id = ids.get(index);
      if (id === undefined) throw new Error(`reads.${alias} has no index named ${index}`);
      return whole ? whole().byIndex(id, key) : fromAll((it) => it.byIndex(id, key));
    },
    getOrFetch: async (name, namespace) => (tables.size > 0 && get(name, namespace)) || live.fetch(name, namespace),
    of(kind) {
      if (!isWithin(kind, read)) throw new Error(`reads.${alias} does not cover ${qualifiedResource(kind)}`);
      return liveView(alias, bareKind(kind), read, calls);
    },
  };
}

export function createViews<R extends Reads>(
  reads: R,
  reader: SnapshotReader,
  calls: ClusterCalls,
  indexIdOf: IndexIdOf = (_alias, name) => name,
): Cluster<R> {
  const views = Object.entries(reads).map(([alias, read]) => [
    alias,
    createView(alias, read, reader, calls, indexIdOf),
  ]);
  return Object.fromEntries(views) as Cluster<R>;
}
