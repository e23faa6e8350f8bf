import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { BEAT_MS, type BackgroundSetup } from "./protocol.ts";

/** Buffers lie outside the heap. */
function heldBytes(): number {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  // Buffers are swept after a collection, and the next one waits for that.
  collect();
  collect();
}

/** Shows the front that this thread's event loop turns, and owns up to holding too much. */
export function showVitals({ beats, heapMiB }: BackgroundSetup, onBloated: () => void): void {
  const isOver = () => heldBytes() > heapMiB * 2 ** 20;
  function beat(): void {
    if (isOver()) {
      collectGarbage();
      if (isOver()) onBloated();
    }
    Atomics.add(beats, 0, 1);
  }
  setInterval(beat, BEAT_MS);
  beat();
}
