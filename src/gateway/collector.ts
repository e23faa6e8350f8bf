// What `serve` asks of V8's garbage collector. A flag holds for every thread.
import { setFlagsFromString } from "node:v8";

export function tuneCollector(): void {
  // Next to nothing of a review survives, so waking helper threads costs more than the collection itself.
  setFlagsFromString("--no-parallel-scavenge");
  // A large review outlives a scavenge, from which V8 would learn to put later reviews straight into the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Up to 32 MiB of spent bodies wait for a scavenge, and count against the front's small old generation.
  // With less headroom than this they start a full collection every few thousand reviews.
  setFlagsFromString("--heap-growing-percent=200");
  // V8 hands memory back once a thread falls quiet, by default with three full collections after 8 s. One frees as much,
  // and a cluster that writes in bursts would pay for it, and for growing again, between any two.
  setFlagsFromString("--memory-reducer-single-gc");
  setFlagsFromString("--gc-memory-reducer-start-delay-ms=300000");
}
