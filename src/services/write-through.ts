import { once } from "node:events";
import { nowMs } from "../base/clock.ts";
import type { Change } from "../cluster/api.ts";
import { qualifiedName, type StoredObject } from "../kube/objects.ts";
import { keyOf, type SnapshotWriter } from "../snapshot/writer.ts";
import type { Feed } from "./feed.ts";

const WATCH_WAIT_MS = 5000;

/**
 * Makes a write, then waits until the watch has brought it into the snapshot. Putting it there directly would be quicker,
 * but a late event could then undo it, and resource versions are not for ordering.
 */
export async function writeThrough(
  feed: Feed,
  writer: SnapshotWriter,
  change: Change,
  write: () => Promise<StoredObject | undefined>,
): Promise<StoredObject | undefined> {
  const held = writer.held(feed.table);
  const { name = "", namespace } = change.verb === "delete" ? change : change.object.metadata;
  const key = qualifiedName(name, namespace);
  const before = { ...held.get(key) };
  // A write that changes nothing returns the version that is already held.
  const seen = new Set([`${key}@${before.resourceVersion}`]);
  const progress = new EventTarget();
  let listedMs = 0;

  const onObject = (object: StoredObject) => {
    seen.add(`${keyOf(object)}@${object.metadata.resourceVersion}`);
    progress.dispatchEvent(new Event("progress"));
  };
  const onListed = (startedMs: number) => {
    listedMs = startedMs;
    progress.dispatchEvent(new Event("progress"));
  };
  feed.on("object", onObject).on("listed", onListed);
  try {
    const stored = await write();
    const writtenMs = nowMs();
    const isShown = () =>
      listedMs > writtenMs ||
      (stored?.metadata?.name !== undefined && seen.has(`${keyOf(stored)}@${stored.metadata.resourceVersion}`)) ||
      (change.verb === "delete" && (!held.has(key) || (before.uid !== undefined && held.get(key)?.uid !== before.uid)));
    const signal = AbortSignal.timeout(WATCH_WAIT_MS);
    while (!isShown()) {
      await once(progress, "progress", { signal }).catch(() => {
        throw new Error(
          `a write to ${feed.table.label} was stored, but its watch did not show it in ${WATCH_WAIT_MS} ms`,
        );
      });
    }
    return stored;
  } finally {
    feed.off("object", onObject).off("listed", onListed);
  }
}
