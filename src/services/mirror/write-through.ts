import { once } from "node:events";
import { nowMs } from "../../base/clock.ts";
import type { Change } from "../../cluster/api.ts";
import { parseJson } from "../../kube/json.ts";
import { qualifiedName, type StoredObject } from "../../kube/objects.ts";
import { NO_SLOT } from "../../snapshot/table-writer.ts";
import type { Feed } from "./feed.ts";
import { matchesSelector } from "../../kube/selectors.ts";

const WATCH_WAIT_MS = 5000;

const keyOf = ({ metadata }: StoredObject) => qualifiedName(metadata.name, metadata.namespace);

/** What readers can see of an object. `undefined` while a list is under way, which they cannot. */
function shownOf({ store: { table, isRelisting, isClosed } }: Feed, namespace: string, name: string) {
  if (isRelisting || isClosed) return undefined;
  const slot = table.find(namespace, name);
  if (slot === NO_SLOT) return { isHeld: false };
  const json = table.jsonOf(slot);
  const uid = json ? (parseJson(json) as StoredObject).metadata.uid : undefined;
  return { isHeld: true, uid, isAt: table.versionOf(slot) };
}

/**
 * Makes a write, then waits until the watch has brought it into the snapshot. Putting it there directly would be quicker,
 * but a late event could then undo it, and resource versions are not for ordering.
 */
export async function writeThrough(
  feed: Feed,
  change: Change,
  write: () => Promise<StoredObject | undefined>,
): Promise<StoredObject | undefined> {
  const { name = "", namespace = "" } = change.verb === "delete" ? change : change.object.metadata;
  const { namespace: only = namespace, selector = {} } = feed.need;
  if (only !== namespace) return write();
  const before = shownOf(feed, namespace, name);
  const seen = new Set<string>();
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
    const version = stored?.metadata?.resourceVersion;
    const isGone = (now = shownOf(feed, namespace, name)) =>
      now !== undefined && (!now.isHeld || (before?.uid !== undefined && now.uid !== before.uid));
    const isShown = () =>
      listedMs > writtenMs ||
      // No read of it is answered, so none can miss the write.
      ["forbidden", "full"].includes(feed.standing.status) ||
      // A write that changes nothing returns the version that is already held.
      (stored?.metadata?.name !== undefined && (seen.has(`${keyOf(stored)}@${version}`) || before?.isAt?.(version))) ||
      ((change.verb === "delete" || !matchesSelector(selector, stored?.metadata?.labels)) && isGone());
    const signal = AbortSignal.timeout(WATCH_WAIT_MS);
    while (!isShown()) {
      await once(progress, "progress", { signal }).catch(() => {
        throw new Error(`a write to ${feed.label} was stored, but its watch did not show it in ${WATCH_WAIT_MS} ms`);
      });
    }
    return stored;
  } finally {
    feed.off("object", onObject).off("listed", onListed);
  }
}
