import type { ServedKind, UserInfo } from "../kube/objects.ts";
import type { Action } from "../kube/rbac.ts";
import type { Cluster, Reads, Writer, Writes } from "./reads.ts";
import type { AdmissionRequest } from "./request.ts";

/** What one user may do. */
export interface Access {
  can(action: Action): Promise<boolean>;
  /** The answer if it needs no call to the API server, so that a hot path can stay synchronous. Quickest for a frozen action. */
  known(action: Action): boolean | undefined;
}

/** What hooks and controllers share. */
export interface ClusterContext<R extends Reads = Reads, W extends Writes = Writes> {
  readonly cluster: Cluster<R>;
  readonly write: { readonly [Alias in keyof W]: Writer };
  /** Aborts at the request's deadline or, for a controller, when the Lease is lost or a run outlasts its time. */
  readonly signal: AbortSignal;
  /**
   * Returns `build(cluster, key)`, kept until something that it read from the snapshot changes. The value is found by the
   * function's identity and the key, so define `build` once, outside the hook. The cache is bounded.
   */
  readonly derive: <T>(build: (cluster: Cluster<R>, key: string) => T, key?: string) => T;
  /**
   * For a lookup outside the cluster: what `load` gave for this key within so many seconds, on any thread of the replica.
   * Calls at one time share one load. The value must be JSON, and comes frozen. A failure is not kept.
   */
  readonly cached: <T>(key: string, seconds: number, load: () => T | Promise<T>) => Promise<T>;
  /** Tries `probe` now and whenever the snapshot changes. Resolves to its first value, or to `undefined` after the time. */
  readonly waitFor: <T>(probe: () => T | undefined, timeoutMs: number) => Promise<T | undefined>;
  /** The kinds that the cluster serves now in an API group, each at its preferred version. */
  readonly discover: (group: string) => Promise<ServedKind[]>;
  /** Tells operators of a fault in the cluster, such as an unusable policy. Repeats are dropped. Never pass a payload. */
  readonly report: (message: string) => void;
}

export interface Denial {
  /** 403 by default. The first denial's code is the answer's. */
  code?: number;
  /** The path of the field at fault, which goes before the message. */
  field?: string;
}

export interface Context<R extends Reads = Reads, W extends Writes = Writes> extends ClusterContext<R, W> {
  /** The time until the deadline. */
  readonly remainingMs: number;
  /** Refuses the request once the hook ends. Several messages are joined. To stop at once, throw a `Refusal`. */
  readonly deny: (message: string, denial?: Denial) => void;
  /** Notes a violation and lets the request through. The result is `would-refuse`, as in `audit` mode. */
  readonly flag: (message: string) => void;
  /** @internal Adds to the list in the audit annotation `validation_failure`. `about` must outlast the review unchanged. */
  readonly auditFailure: (message: string, about: object) => void;
  readonly warn: (message: string) => void;
  /** Returns `build(request)`, which runs once for all of a review's validators that pass the same function. */
  readonly once: <T>(build: (request: AdmissionRequest) => T) => T;
  /** Adds an audit annotation. The key holds no slash and at most 63 characters. */
  readonly audit: (key: string, value: string) => void;
  /** Notes that the plugin leaves this request unjudged, and why. Explanations, audits and metrics then show no pass. */
  readonly skip: (reason: string) => void;
  /** Whether the requester may do this. Needs `authorizes: true`. */
  readonly can: (action: Action) => Promise<boolean>;
  /** The same for any user, the requester by default. Needs `authorizes: true`. */
  readonly access: (user?: UserInfo) => Access;
}
