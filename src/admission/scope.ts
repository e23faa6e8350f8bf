// What a hook's context needs from outside this folder.
import type { UserInfo } from "../kube/objects.ts";
import type { Access, ClusterContext } from "../sdk/context.ts";

/** One plugin's way to the cluster. */
export interface PluginScope extends Pick<
  ClusterContext,
  "cluster" | "derive" | "cached" | "waitFor" | "discover" | "report"
> {
  access(user: UserInfo): Access;
  /** `mayWrite` is asked before each write: it returns false to skip it, or throws to fail it. */
  readonly writers: (mayWrite: () => boolean) => ClusterContext["write"];
}

export interface Timekeeper {
  /** On the clock of `nowMs`. */
  readonly deadlineMs: number;
  /** Makes sure that the review is never run again. False if it is no longer wanted. */
  claimWrite(): boolean;
}
