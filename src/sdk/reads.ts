// What a plugin declares about the cluster, and the views that it gets in return.
import type { KindRef, KubeObject, ListOptions, StoredObject } from "../kube/objects.ts";
import type { LabelSelector } from "../kube/selectors.ts";
import type { StoredOf } from "./resources.ts";

/** A kind that a plugin reads. RBAC, watches and indexes all derive from these. */
export interface Read<T extends StoredObject = StoredObject> extends KindRef {
  /**
   * Dotted paths to keep in the snapshot, such as `spec.clusterName`; a path passes through lists. Name, namespace and
   * uid are always kept. By default everything is, but `managedFields`. A Secret's data never is: `fetch` it.
   */
  readonly fields?: readonly string[];
  /** Each index gives the keys that an object is found under. It sees the trimmed object, and must be pure. */
  readonly indexes?: Readonly<Record<string, IndexKeys<T>>>;
  /** Reads only these namespaces, with rights in no other. To ask for another one is an error. */
  readonly namespaces?: readonly string[];
  /** Reads only the objects with such labels. */
  readonly selector?: LabelSelector;
  /** `false` keeps the kind out of the snapshot, for live reads alone. Its parts may then be `*`: see `of`. */
  readonly watch?: boolean;
  /** The verbs of live reads, where the default grants too much or too little: `get`, and `list` if not watched. */
  readonly verbs?: readonly ("get" | "list")[];
}

// Method syntax makes a `Read<Role>` assignable to `Read`.
type IndexKeys<T> = { keys(object: T): readonly string[] }["keys"];

export type Reads = Readonly<Record<string, Read>>;

/** Asks the API server. Under `--state` it reads the state. Objects come whole, and may be edited. */
export interface LiveView<T extends StoredObject = StoredObject> {
  /** `undefined` if the object or its kind does not exist. Any other failure throws. */
  fetch(name: string, namespace?: string): Promise<T | undefined>;
  /** Empty if the kind does not exist. */
  fetchList(options?: ListOptions): Promise<T[]>;
}

/**
 * Reads the snapshot. Objects are frozen, and lists are in order of namespace and name. A kind that the cluster lacks is
 * empty; one that is unsynced, forbidden or stale throws, which refuses the request.
 */
export interface View<T extends StoredObject = StoredObject> extends LiveView<T> {
  get(name: string, namespace?: string): T | undefined;
  list(namespace?: string): T[];
  byIndex(index: string, key: string): T[];
  /** `get`, then `fetch` on a miss: an object may be newer than its watch event. */
  getOrFetch(name: string, namespace?: string): Promise<T | undefined>;
  /** Narrows a declaration with `*` to one of its kinds. */
  of(kind: KindRef): LiveView<T>;
}

/** The type that a declaration gives itself, or else that of the resource which it names. */
export type ReadObject<Declared extends Read> = string extends Declared["resource"]
  ? Declared extends Read<infer T>
    ? T
    : StoredObject
  : StoredOf<`${Declared["apiVersion"]}/${Declared["resource"]}`>;

export type Cluster<R extends Reads = Reads> = { readonly [Alias in keyof R]: View<ReadObject<R[Alias]>> };

export type WriteVerb = "create" | "update" | "patch" | "apply" | "delete";

/** A kind that a plugin changes. A `resource` such as `clusterresourcequotas/status` names a subresource. */
export interface Write extends KindRef {
  readonly verbs: readonly WriteVerb[];
  /** Writes only in these namespaces, with rights in no other. */
  readonly namespaces?: readonly string[];
}

export type Writes = Readonly<Record<string, Write>>;

/**
 * A write resolves once it is stored and, for a watched kind, in the snapshot. On a dry run, outside `enforce` mode and
 * under `--state` it succeeds and changes nothing. A failure is an `ApiError`.
 */
export interface Writer {
  create(object: KubeObject): Promise<StoredObject>;
  /** Fails with 409 if `metadata.resourceVersion` is out of date. Start from a fetched object, not a trimmed one. */
  update(object: StoredObject): Promise<StoredObject>;
  /** A JSON merge patch: `metadata` names the object, and a `resourceVersion` there is a precondition. */
  patch(changes: StoredObject): Promise<StoredObject>;
  /**
   * A server-side apply: `object` holds every field that the plugin wants to own, and one that it applied before and now
   * leaves out is removed. Fails with 409 if another manager owns a field with another value, unless `force` takes it over.
   */
  apply(object: StoredObject, options?: { readonly force?: boolean }): Promise<StoredObject>;
  /** An object that is already gone is no failure. */
  delete(name: string, namespace?: string): Promise<void>;
}
