// What workers count, in shared memory. Each worker id has a row of its own in each tally.
import type { PolicyResult } from "../admission/result.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import { add, histogramCells, observe, SECONDS_BUCKETS } from "./tally.ts";

export const CALL_RESULTS = ["allowed", "denied", "error", "warned", "audited", "exempted", "skipped"] as const;

export const TIME_CELLS = histogramCells(SECONDS_BUCKETS);
const HOOK_CELLS = TIME_CELLS + CALL_RESULTS.length;
/** A policy's row has, for each phase, the time in its hook and then its results. */
export const POLICY_CELLS = HOOK_CELLS * PHASES.length;

export const hookStart = (phase: Phase) => (phase === "mutate" ? 0 : HOOK_CELLS);

export const createTally = (rowCells: number, rows: number) =>
  new SharedArrayBuffer(rowCells * rows * Float64Array.BYTES_PER_ELEMENT);

export const rowOf = (tally: SharedArrayBuffer, rowCells: number, worker: number) =>
  new Float64Array(tally, worker * rowCells * Float64Array.BYTES_PER_ELEMENT, rowCells);

export function sumRows(tally: SharedArrayBuffer, rowCells: number): Float64Array {
  const sums = new Float64Array(rowCells);
  new Float64Array(tally).forEach((value, at) => add(sums, at % rowCells, value));
  return sums;
}

function callResultOf({ outcome, policy, code, warnings }: PolicyResult): (typeof CALL_RESULTS)[number] {
  if (outcome === "passed" || outcome === "changed") return "allowed";
  if (outcome === "refused") return "denied";
  if (outcome === "failed") return "error";
  if (outcome === "exempted" || outcome === "skipped") return outcome;
  if (outcome === "would-refuse" && code === undefined) return warnings.length > 0 ? "warned" : "audited";
  return policy.mode === "warn" ? "warned" : "audited";
}

export function countResult(row: Float64Array, result: PolicyResult): void {
  const start = hookStart(result.phase);
  if (result.ms !== undefined) observe(row, start, SECONDS_BUCKETS, result.ms / 1000);
  add(row, start + TIME_CELLS + CALL_RESULTS.indexOf(callResultOf(result)));
}

/** A validator's, whose result is the first. */
export function countPass(row: Float64Array, ms: number): void {
  observe(row, hookStart("validate"), SECONDS_BUCKETS, ms / 1000);
  add(row, hookStart("validate") + TIME_CELLS);
}

export const countWait = (row: Float64Array, ms: number) => observe(row, 0, SECONDS_BUCKETS, ms / 1000);
