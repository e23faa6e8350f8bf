import type { ClusterContext } from "./context.ts";
import type { ReadObject, Reads, Writes } from "./reads.ts";

/** Names an object. Its `metadata` is one. */
export interface ObjectKey {
  readonly name: string;
  /** Absent for a cluster-scoped object. */
  readonly namespace?: string;
}

/** What `reconcile` returns to run again after a time, even if nothing changes. */
export interface Requeue {
  readonly requeueAfterSeconds: number;
}

// Method syntax makes a controller of particular reads assignable to `Controller`.
type KeysFor<T, R extends Reads> = {
  keys(object: T, context: Pick<ClusterContext<R>, "cluster" | "derive">): readonly ObjectKey[];
}["keys"];

/** Work that the holder of the Lease does. Two holders can overlap, so it must be safe to repeat. */
export interface Controller<R extends Reads = Reads, W extends Writes = Writes> {
  /**
   * An alias in `reads`. Each object of that kind is then a key, which is reconciled when it changes or goes. Without it
   * there is one key, with an empty name, which a change of any kind in `reads` wakes.
   */
  readonly for?: NoInfer<keyof R & string>;
  /** By alias in `reads`: the keys that a change of an object wakes. It is called for the object before and after. */
  readonly keysFor?: NoInfer<{
    readonly [Alias in keyof R]?: KeysFor<ReadObject<R[Alias]>, R>;
  }>;
  /** Runs for each key on winning the Lease, when the key is woken, and again after a failure. Never twice at once for one. */
  reconcile(context: ClusterContext<R, W>, key: ObjectKey): void | Requeue | Promise<void | Requeue>;
  /** How many keys may be worked on at once. 4 by default. */
  readonly concurrency?: number;
  /** Every key also runs this often. 60 by default. */
  readonly intervalSeconds?: number;
  /** A run that takes longer has failed: its `signal` aborts, and it can write no more. 300 by default. */
  readonly timeoutSeconds?: number;
}
