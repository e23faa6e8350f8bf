// The cluster that a test describes, as its policies see it.
import { groupOf, type KindRef, type ListOptions, type StoredObject } from "../../kube/objects.ts";
import { matchesSelector } from "../../kube/selectors.ts";
import type { Surroundings } from "../../policies/kyverno/host.ts";
import type { Outside } from "../../policies/kyverno/outside/outside.ts";
import type { Reads, View } from "../../sdk/reads.ts";
import type { Kinds } from "./kinds.ts";

export interface World {
  readonly kinds: Kinds;
  /** Of two with one name, the first counts. */
  readonly objects: readonly StoredObject[];
  readonly outside: Outside;
  /** Notes that the running policy needs something which a test cannot give it. */
  readonly lacks: (what: string) => Error;
}

function viewOf(world: World, { apiVersion, resource }: KindRef): View {
  const isOfKind = (object: StoredObject) =>
    groupOf(object.apiVersion ?? "") === groupOf(apiVersion) && world.kinds.of(object).resource === resource;
  const list = (namespace?: string) =>
    world.objects.filter(
      (it) => isOfKind(it) && (namespace === undefined || (it.metadata.namespace ?? "") === namespace),
    );
  const get = (name: string, namespace = "") => list(namespace).find((it) => it.metadata.name === name);
  const fetch = async (name: string, namespace?: string) => get(name, namespace);
  const fetchList = async ({ namespace, labels, selector }: ListOptions = {}) =>
    list(namespace).filter(({ metadata }) =>
      [{ matchLabels: labels }, selector ?? {}].every((it) => matchesSelector(it, metadata.labels)),
    );
  return { get, list, fetch, fetchList, getOrFetch: fetch, byIndex: () => [], of: (kind) => viewOf(world, kind) };
}

export function surroundingsOf(world: World, reads: Reads = {}): Surroundings {
  const { kinds, objects, outside, lacks } = world;
  const cluster = Object.fromEntries(Object.entries(reads).map(([alias, read]) => [alias, viewOf(world, read)]));
  const can = () => Promise.reject(lacks("it asks what a user may do, which a test cannot tell"));
  return {
    cluster,
    outside,
    signal: new AbortController().signal,
    derive: (build, key = "") => build(cluster, key),
    cached: async (_key, _seconds, load) => load(),
    discover: async (group) =>
      [...kinds.defined, ...objects.map((it) => kinds.of(it))].filter((it) => groupOf(it.apiVersion) === group),
    assumeKind: (apiVersion, kind) => kinds.of({ apiVersion, kind }),
    access: () => ({ can, known: () => undefined }),
    namespaceObject: (name) => cluster.namespaces?.get(name) ?? null,
  };
}
