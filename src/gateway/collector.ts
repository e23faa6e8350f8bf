// What `serve` asks of V8's garbage collector. A flag holds for every thread.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

export function tuneCollector(): void {
  // Next to nothing of a review survives, so waking helper threads costs more than the collection itself.
  setFlagsFromString("--no-parallel-scavenge");
  // A large review outlives a scavenge, from which V8 would learn to put later reviews straight into the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Up to 32 MiB of spent bodies wait for a scavenge, and count against the front's small old generation.
  // With less headroom than this they start a full collection every few thousand reviews.
  setFlagsFromString("--heap-growing-percent=200");
}

/** V8 does not count shared memory as pressure, so without this each old snapshot would stay resident indefinitely. */
export function releaseSharedMemorySoon(): void {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  setTimeout(() => collect(), 100).unref();
}
