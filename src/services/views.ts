import type { Cluster, LiveView, Read, Reads, View } from "../sdk/reads.ts";
import { groupOf, qualifiedResource, type KindRef } from "../kube/objects.ts";
import { isSameResource } from "../snapshot/layout.ts";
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

function createView(alias: string, read: Read, reader: SnapshotReader, calls: ClusterCalls): View {
  const watched =
    read.watch === false ? undefined : reader.tables.find(({ layout }) => isSameResource(layout.kind, read));
  const positions = new Map(
    Object.entries(read.indexes ?? {}).map(([name, keys]) => [name, watched?.layout.indexes.indexOf(keys)]),
  );
  const live = liveView(bareKind(read), calls);
  const table = () => {
    if (!watched) throw new Error(`reads.${alias} is not watched, so it can only be fetched`);
    return watched;
  };
  return {
    ...live,
    get: (name, namespace) => table().get(name ?? "", namespace ?? ""),
    list: (namespace) => table().list(namespace),
    byIndex(index, key) {
      const position = positions.get(index);
      if (position === undefined) throw new Error(`reads.${alias} has no index named ${index}`);
      return table().byIndex(position, key);
    },
    getOrFetch: async (name, namespace) => watched?.get(name, namespace) ?? live.fetch(name, namespace),
    of(kind) {
      if (!isWithin(kind, read)) throw new Error(`reads.${alias} does not cover ${qualifiedResource(kind)}`);
      return liveView(bareKind(kind), calls);
    },
  };
}

export function createViews<R extends Reads>(reads: R, reader: SnapshotReader, calls: ClusterCalls): Cluster<R> {
  const views = Object.entries(reads).map(([alias, read]) => [alias, createView(alias, read, reader, calls)]);
  return Object.fromEntries(views) as Cluster<R>;
}
