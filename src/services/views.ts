import type { Cluster, LiveView, Read, Reads, View } from "../sdk/reads.ts";
import { groupOf, qualifiedResource, type KindRef } from "../kube/objects.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";
import type { ClusterCalls } from "./cluster-calls.ts";

/** Declarations hold functions, which cannot go to another thread. */
export const bareKind = ({ apiVersion, kind, resource }: KindRef): KindRef => ({ apiVersion, kind, resource });

function liveView(kind: KindRef, calls: ClusterCalls): LiveView {
  return {
    fetch: (name, namespace) => calls.get(kind, name, namespace),
    fetchList: (options) => calls.list(kind, options),
  };
}

function isWithin(kind: KindRef, declared: KindRef): boolean {
  const group = declared.apiVersion === "*" ? "*" : groupOf(declared.apiVersion);
  return ["*", groupOf(kind.apiVersion)].includes(group) && ["*", kind.resource].includes(declared.resource);
}

/** The id under which the snapshot holds an index that a plugin has named. */
export type IndexIdOf = (alias: string, name: string) => string;

function createView(alias: string, read: Read, reader: SnapshotReader, calls: ClusterCalls, idOf: IndexIdOf): View {
  const watched = read.watch === false ? undefined : reader.table(read);
  const ids = new Map(Object.keys(read.indexes ?? {}).map((name) => [name, idOf(alias, name)]));
  const live = liveView(bareKind(read), calls);
  let checkedLayout: unknown = null;
  const table = () => {
    if (!watched) throw new Error(`reads.${alias} is not watched, so it can only be fetched`);
    if (watched.logs.layout !== checkedLayout) {
      watched.requireFields(read.fields);
      checkedLayout = watched.logs.layout;
    }
    return watched;
  };
  return {
    ...live,
    get: (name, namespace) => table().get(name ?? "", namespace ?? ""),
    list: (namespace) => table().list(namespace),
    byIndex(index, key) {
      const id = ids.get(index);
      if (id === undefined) throw new Error(`reads.${alias} has no index named ${index}`);
      return table().byIndex(id, key);
    },
    getOrFetch: async (name, namespace) =>
      (watched && table().get(name ?? "", namespace ?? "")) ?? live.fetch(name, namespace),
    of(kind) {
      if (!isWithin(kind, read)) throw new Error(`reads.${alias} does not cover ${qualifiedResource(kind)}`);
      return liveView(bareKind(kind), calls);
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
