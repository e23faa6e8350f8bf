// What the chain needs from outside this folder.
import type { UserInfo } from "../kube/objects.ts";
import type { Access, ClusterContext } from "../sdk/context.ts";

/** One plugin's way to the cluster, built once at start-up. */
export interface PluginScope extends Pick<ClusterContext, "cluster" | "derive" | "waitFor" | "discover" | "report"> {
  access(user: UserInfo): Access;
  /** `mayWrite` is asked before each write: it returns false to skip it, or throws to fail it. */
  readonly writers: (mayWrite: () => boolean) => ClusterContext["write"];
}

/** Whoever runs a review and watches over it. */
export interface Supervisor {
  /** On the clock of `nowMs`. */
  readonly deadlineMs: number;
  /** The plugin at this position in the chain is about to run. */
  enter(plugin: number): void;
  /** False once the request has been answered, abandoned or given to another worker. */
  isWanted(): boolean;
  /** Makes sure that the review is never run again. False if it is no longer wanted. */
  claimWrite(): boolean;
}
