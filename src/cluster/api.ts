// The two contracts of this folder: a connection to an API server, and a cluster that is either live or read from files.
import type {
  KindPart,
  KindRef,
  KubeObject,
  ListOptions,
  ServedKind,
  StoredObject,
  UserInfo,
} from "../kube/objects.ts";
import type { Action } from "../kube/rbac.ts";

export interface CallOptions {
  body?: unknown;
  /** JSON by default, and a merge patch for PATCH. */
  contentType?: string;
  accept?: string;
  signal?: AbortSignal;
  /** For the whole call, body included. */
  timeoutMs?: number;
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export interface ApiClient {
  /** The pod's own namespace, or that of the kubeconfig's context. */
  readonly namespace: string | undefined;
  /** Resolves to the parsed answer. A failure status throws an `ApiError`. */
  call<T = StoredObject>(method: Method, path: string, options?: CallOptions): Promise<T>;
  /** Resolves once the headers are in, to one parsed value for each line of the answer. */
  stream(path: string, options: CallOptions): Promise<AsyncIterable<unknown>>;
  close(): Promise<void>;
}

/** Hears what one kind holds. Each object has its `apiVersion` and `kind`. */
export interface WatchSink {
  /** A list begins. It is dropped unless `commit` follows, which makes its pages the whole set. */
  replace(): { add(page: StoredObject[]): void; commit(): void };
  put(object: StoredObject): void;
  delete(object: StoredObject): void;
  /** The server has just shown that what the sink holds is current. */
  fresh(): void;
  /**
   * `absent`: the cluster does not serve the kind. `isRefusal`: the server itself has answered so, and not for the first
   * time. The watch keeps trying in every case.
   */
  trouble(kind: "absent" | "forbidden" | "failed", cause: string, isRefusal?: boolean): void;
  /** A promise while the sink is behind, and wants no more. */
  backlog?(): Promise<void> | undefined;
}

export interface WatchOptions {
  /** Only `metadata` is needed. */
  metadataOnly: boolean;
  /** How long one watch call may last, which bounds how long a dead peer goes unnoticed. */
  timeoutSeconds: number;
  signal: AbortSignal;
}

/** A `resource` such as `pods/status` in the `KindRef` names a subresource. */
export type Change =
  | { verb: "create"; object: KubeObject }
  | { verb: "update" | "patch"; object: StoredObject }
  | { verb: "apply"; object: StoredObject; fieldManager: string; force: boolean }
  /** With a `uid`, it fails with 409 on any other object of that name. */
  | { verb: "delete"; name: string; namespace?: string; uid?: string };

export interface ClusterSource {
  /** `false` for files: nothing changes, writes are discarded, and there is no authorizer to ask. */
  readonly live: boolean;
  /** Feeds the sink until the signal aborts. */
  watch(kind: KindPart, sink: WatchSink, options: WatchOptions): void;
  /** `undefined` if the object or the kind does not exist. */
  get(kind: KindRef, name: string, namespace?: string): Promise<StoredObject | undefined>;
  /** Page by page. A kind that does not exist has no pages. */
  pages(kind: KindRef, options?: ListOptions): AsyncIterable<StoredObject[]>;
  /** About how many objects `pages` would give, for a progress bar. */
  count(kind: KindRef, namespace?: string): Promise<number>;
  /** Resolves to the stored object. A delete resolves to what the server returned of it, if anything, also on 404. */
  write(kind: KindRef, change: Change): Promise<StoredObject | undefined>;
  /** A SubjectAccessReview. */
  reviewAccess(user: UserInfo, action: Action): Promise<boolean>;
  /** The kinds of one group, or of all, each at its preferred version and without subresources. Of all, a group that fails is left out. */
  discover(group?: string, onFailure?: (group: string, error: unknown) => void): Promise<ServedKind[]>;
  close(): Promise<void>;
}
