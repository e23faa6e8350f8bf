import { holdsMoreThan } from "../held-memory.ts";
import { BEAT_MS, type BackgroundSetup } from "./protocol.ts";

/** Shows the front that this thread's event loop turns, and owns up to holding too much. */
export function showVitals({ beats, heapMiB }: BackgroundSetup, onBloated: () => void): void {
  function beat(): void {
    if (holdsMoreThan(Atomics.load(heapMiB, 0))) onBloated();
    Atomics.add(beats, 0, 1);
  }
  setInterval(beat, BEAT_MS);
  beat();
}
