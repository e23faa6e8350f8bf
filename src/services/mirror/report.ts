// What the feeds say of themselves: to readers, to metrics, and to a plan that waits for its data.
import { isUsable, type IndexStatus, type TableLayout, type TableStatus } from "../../snapshot/layout.ts";
import { coversFields, tableLabel, tableName, type KindNeed } from "../../snapshot/needs.ts";
import type { Feed } from "./feed.ts";

export interface IndexReport {
  readonly id: string;
  readonly status: IndexStatus;
  /** Objects that its function could not key. */
  readonly leftOut: number;
}

export interface TableReport {
  readonly resource: string;
  readonly status: TableStatus;
  /** The last trouble, while it lasts. */
  readonly cause: string | undefined;
  /** That trouble is the server's answer, or the snapshot's limit. */
  readonly isRefused: boolean;
  readonly objects: number;
  /** Those of them that cannot be read. */
  readonly tooLarge: number;
  readonly indexes: readonly IndexReport[];
  /** Since the API server last showed that the table is current. */
  readonly ageSeconds: number;
}

export interface SnapshotReport {
  readonly tables: readonly TableReport[];
  readonly bytes: { readonly live: number; readonly resident: number };
}

export function layoutOf({ need, standing, store: { table, fields } }: Feed): TableLayout {
  const indexes = Array.from(table.indexes, ([id, { log, status }]) => ({ id, head: log.head, status }));
  return { name: tableName(need), head: table.log.head, status: standing.status, fields, indexes };
}

export function reportOf({ label, standing, store: { table } }: Feed, isLive: boolean): TableReport {
  return {
    resource: label,
    status: standing.status,
    cause: standing.cause,
    isRefused: standing.isRefused,
    objects: table.size,
    tooLarge: table.tooLarge.size,
    indexes: Array.from(table.indexes, ([id, { status, leftOut }]) => ({ id, status, leftOut: leftOut.size })),
    ageSeconds: isLive ? standing.ageSeconds : 0,
  };
}

const because = (cause: string | undefined) => (cause ? `: ${cause}` : "");
const withCause = (what: string, cause?: string) => (cause?.startsWith(what) ? cause : what + because(cause));

/** Why a need is not met, and whether it is on its way. */
export function shortfallOf(need: KindNeed, feed: Feed | undefined): { fault: string; isComing: boolean } | undefined {
  if (!feed) return { fault: `${tableLabel(need)} is not held`, isComing: false };
  const { label, store, standing } = feed;
  const { status, cause, isRefused } = standing;
  if (!isUsable(status))
    return { fault: withCause(`${label} is ${status}`, cause), isComing: status === "syncing" && !isRefused };
  if (!coversFields(store.fields, need.fields)) {
    const isComing = !isRefused && coversFields(feed.need.fields, need.fields);
    return { fault: `${label} has not been listed with the fields that are needed${because(cause)}`, isComing };
  }
  const unready = need.indexes.filter((id) => store.indexes.get(id)?.writer.status !== "ready");
  const id = unready.find((it) => store.indexes.get(it)?.writer.status === "building") ?? unready[0];
  if (id === undefined) return undefined;
  const index = store.indexes.get(id);
  const fault = `the index ${id} of ${label} is ${index?.writer.status ?? "not held"}${because(index?.cause)}`;
  const waitsInVain = isRefused && (store.isRelisting || !store.isWideEnough);
  return { fault, isComing: index?.writer.status === "building" && !waitsInVain };
}
