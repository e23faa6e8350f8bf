// Ends a command whose thread is stuck where nothing else can stop it: after an `await`, or outside any hook.
import { closeSync, writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { printable } from "../text.ts";
import { BEAT_MS, BEATS, LIMIT_MS, STUCK_EVENT } from "./watcher.ts";

const pulse = new Int32Array(new SharedArrayBuffer(8));
let suspect = "";

export function startWatchdog(exitCode: number): void {
  new Worker(new URL("../../../workers/watchdog.js", import.meta.url), { workerData: pulse }).unref();
  setInterval(() => Atomics.add(pulse, BEATS, 1), BEAT_MS).unref();
  process.on(STUCK_EVENT, () => {
    writeSync(2, `sluice: ${printable(suspect)} never ends, so the rest is not judged\n`);
    // Node would go on to speak of a debugger.
    closeSync(2);
    process.exit(exitCode);
  });
}

/** Names what runs from now on. */
export function suspectNow(what: string): void {
  suspect = what;
  Atomics.add(pulse, BEATS, 1);
}

/** While `work` lasts, the thread may stay busy for no longer than this. */
export async function watched<T>(what: string, limitMs: number, work: () => T | Promise<T>): Promise<T> {
  suspectNow(what);
  Atomics.store(pulse, LIMIT_MS, limitMs);
  try {
    return await work();
  } finally {
    Atomics.store(pulse, LIMIT_MS, 0);
  }
}
