// For threads that run users' code, and so are held to `limits.workerHeapMiB`.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/**
 * V8 ends the whole process if one large allocation crosses a thread's limit, so that is out of reach and Sluice keeps
 * its own. The stack is sized for objects at the nesting limit.
 */
export const THREAD_LIMITS = { maxOldGenerationSizeMb: 65_536, stackSizeMb: 16 };

/** Buffers lie outside the heap. */
export function heldBytes(): number {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

/** The same without garbage, at the cost of two full collections. */
export function liveBytes(): number {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  // Buffers are swept after a collection, and the next one waits for that.
  collect();
  collect();
  return heldBytes();
}

export const holdsMoreThan = (mebibytes: number) =>
  [heldBytes, liveBytes].every((bytes) => bytes() > mebibytes * 2 ** 20);
