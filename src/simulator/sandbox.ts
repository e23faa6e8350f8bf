// A cluster that cannot be written to, with a layer of changes that exist only here.
import { InputError, messageOf } from "../base/errors.ts";
import type { ClusterSource, WatchSink } from "../cluster/api.ts";
import { isApiError } from "../kube/api-error.ts";
import { groupKind } from "../kube/state-kinds.ts";
import { stateSource } from "../cluster/state-source.ts";
import { cloneJson } from "../kube/json.ts";
import { qualifiedName, type KindRef, type ListOptions, type StoredObject } from "../kube/objects.ts";
import { matchesSelector } from "../kube/selectors.ts";

export interface Sandbox extends ClusterSource {
  /** From now on the cluster seems to hold this object. */
  put(object: StoredObject): void;
  /** From now on the cluster seems to lack this object. Returns the way back. */
  hide(object: StoredObject): () => void;
  /** Reads past the changes. */
  stored: ClusterSource["get"];
  /** The objects of a kind that have been put. */
  added(kind: Pick<KindRef, "apiVersion" | "kind">): StoredObject[];
}

interface Layer {
  /** `undefined` hides an object. */
  readonly objects: Map<string, StoredObject | undefined>;
  readonly sinks: WatchSink[];
}

const keyOf = ({ metadata }: StoredObject) => qualifiedName(metadata.name, metadata.namespace);

const isListed = ({ metadata }: StoredObject, { namespace, labels }: ListOptions) =>
  (!namespace || metadata.namespace === namespace) && matchesSelector({ matchLabels: labels }, metadata.labels);

/** An answer of the server stays what it is. Anything else means that the connection is lost. */
function unreachable(error: unknown): never {
  if (isApiError(error) || error instanceof InputError) throw error;
  throw new InputError(`the cluster cannot be read: ${messageOf(error)}`, { cause: error });
}

async function* reachable<T>(pages: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* pages;
  } catch (error) {
    unreachable(error);
  }
}

/** Writes succeed and are discarded. Reads and access reviews go to `base`. */
export function sandbox(base: ClusterSource): Sandbox {
  const nowhere = stateSource([]);
  const layers = new Map<string, Layer>();
  const layerOf = (kind: { apiVersion?: string; kind?: string }): Layer => {
    const layer = layers.get(groupKind(kind)) ?? { objects: new Map(), sinks: [] };
    layers.set(groupKind(kind), layer);
    return layer;
  };
  const stored: Sandbox["get"] = (...which) => base.get(...which).catch(unreachable);
  const added: Sandbox["added"] = (kind) => [...layerOf(kind).objects.values()].filter((it) => it !== undefined);

  function overlaid(kind: KindRef, sink: WatchSink): WatchSink {
    const { objects } = layerOf(kind);
    const showsThrough = (object: StoredObject) => !objects.has(keyOf(object));
    return {
      replace() {
        const list = sink.replace();
        return {
          add: (page) => list.add(page.filter(showsThrough)),
          commit() {
            list.add(added(kind));
            list.commit();
          },
        };
      },
      put: (object) => (showsThrough(object) ? sink.put(object) : undefined),
      delete: (object) => (showsThrough(object) ? sink.delete(object) : undefined),
      fresh: () => sink.fresh(),
      trouble(trouble, cause, isRefusal) {
        sink.trouble(trouble, cause, isRefusal);
        if (trouble === "absent") for (const object of added(kind)) sink.put(object);
      },
    };
  }

  return {
    live: base.live,
    added,
    stored,
    put(object) {
      const { objects, sinks } = layerOf(object);
      objects.set(keyOf(object), object);
      for (const sink of sinks) sink.put(object);
    },
    hide(object) {
      const { objects, sinks } = layerOf(object);
      const wasPut = objects.has(keyOf(object));
      objects.set(keyOf(object), undefined);
      for (const sink of sinks) sink.delete(object);
      return () => {
        if (wasPut) objects.set(keyOf(object), object);
        else objects.delete(keyOf(object));
        for (const sink of sinks) sink.put(object);
      };
    },
    watch(kind, sink, options) {
      layerOf(kind).sinks.push(sink);
      base.watch(kind, overlaid(kind, sink), options);
    },
    async get(kind, name, namespace) {
      const { objects } = layerOf(kind);
      const key = qualifiedName(name, namespace);
      return objects.has(key) ? cloneJson(objects.get(key)) : stored(kind, name, namespace);
    },
    async *pages(kind, options = {}) {
      const { objects } = layerOf(kind);
      let wanted = options.limit ?? Infinity;
      const pages = base.pages(kind, { ...options, limit: options.limit && options.limit + objects.size });
      for await (const page of reachable(pages)) {
        const shown = page.filter((object) => !objects.has(keyOf(object))).slice(0, wanted);
        wanted -= shown.length;
        if (shown.length > 0) yield shown;
      }
      const own = added(kind).filter((object) => isListed(object, options));
      if (own.length > 0 && wanted > 0) yield cloneJson(own.slice(0, wanted));
    },
    count: (kind, namespace) => base.count(kind, namespace),
    write: (kind, change) => nowhere.write(kind, change),
    reviewAccess: (user, action) => base.reviewAccess(user, action),
    discover: (...which) => base.discover(...which).catch(unreachable),
    close: () => base.close(),
  };
}
