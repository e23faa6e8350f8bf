import { performance } from "node:perf_hooks";

const THREAD_OFFSET_MS = Number(process.hrtime.bigint()) / 1e6 - performance.now();

/** Monotonic, and the same on every thread. */
export const nowMs = (): number => THREAD_OFFSET_MS + performance.now();
