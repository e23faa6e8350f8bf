// What the snapshot holds, and where. The writer publishes it beside the logs, and readers find everything by name.
import type { Fields } from "./needs.ts";

export type TableStatus = "syncing" | "synced" | "absent" | "forbidden" | "stale" | "full";

/** A kind that the cluster lacks is known to be empty. */
export const isUsable = (status: TableStatus) => status === "synced" || status === "absent";

export type IndexStatus = "building" | "ready" | "broken";

export interface IndexLayout {
  readonly id: string;
  /** The offset of its log's head. */
  readonly head: number;
  readonly status: IndexStatus;
}

export interface TableLayout {
  readonly name: string;
  readonly head: number;
  readonly status: TableStatus;
  /** What every object in it has. */
  readonly fields?: Fields;
  readonly indexes: readonly IndexLayout[];
}
