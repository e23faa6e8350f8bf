// The watchdog's own thread.
import { Session } from "node:inspector";

export const BEATS = 0;
/** 0 while no user's code runs. */
export const LIMIT_MS = 1;
export const STUCK_EVENT = "sluice:stuck";
export const BEAT_MS = 250;

/** It counts its own turns rather than the time, so a process that was suspended is not taken for stuck. */
export function watchMainThread(pulse: Int32Array): void {
  let [lastBeat, silentMs] = [0, 0];
  const timer = setInterval(() => {
    const [beat, limitMs] = [Atomics.load(pulse, BEATS), Atomics.load(pulse, LIMIT_MS)];
    silentMs = beat === lastBeat && limitMs > 0 ? silentMs + BEAT_MS : 0;
    lastBeat = beat;
    if (silentMs <= limitMs) return;
    clearInterval(timer);
    // Only the inspector can run code on a thread that never yields. This opens no port.
    const session = new Session();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `process.emit("${STUCK_EVENT}")` });
    session.disconnect();
  }, BEAT_MS);
}
