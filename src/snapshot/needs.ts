import type { KindRef } from "../kube/objects.ts";

/** What the snapshot must hold of one kind. It is plain data, so that any thread can be told. */
export interface KindNeed extends KindRef {
  /** Dotted paths. Absent for whole objects. */
  readonly fields: readonly string[] | undefined;
  /** Within a kind, equal ids stand for equal functions. */
  readonly indexes: readonly string[];
}
