import { holdsMoreThan } from "../held-memory.ts";
import type { BackgroundSetup } from "./protocol.ts";

/** Shows the front that this thread's event loop turns, and owns up to holding too much. */
export function showVitals({ beats, beatMs, heapMiB }: BackgroundSetup, onBeat: (isBloated: boolean) => void): void {
  function beat(): void {
    setTimeout(beat, Atomics.load(beatMs, 0));
    onBeat(holdsMoreThan(Atomics.load(heapMiB, 0)));
    Atomics.add(beats, 0, 1);
  }
  beat();
}
