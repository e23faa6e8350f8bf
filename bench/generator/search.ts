// Finds the highest rate that a server sustains.
import type { Client } from "./client.ts";
import { runAtRate, type RunResult } from "./fixed-rate.ts";

const MAX_DOUBLINGS = 10;
const MAX_HALVINGS = 4;
const BISECTIONS = 3;

export interface Search {
  /** In order of rate. */
  readonly steps: readonly RunResult[];
  readonly highest: RunResult | undefined;
  /** The step above `highest`, which did not hold. */
  readonly ceiling: RunResult | undefined;
}

export const sustains = (step: RunResult, p99Ms: number) => step.right === step.calls && step.p99Ms <= p99Ms;

/** Doubles or halves from `startRate` until one rate holds and one does not, then bisects between them. */
export async function searchRate(
  measure: (rate: number) => Promise<RunResult>,
  startRate: number,
  p99Ms: number,
): Promise<Search> {
  const steps: RunResult[] = [];
  let highest: RunResult | undefined;
  let ceiling: RunResult | undefined;

  async function attempt(exactRate: number): Promise<void> {
    const rate = Math.max(1, Math.round(exactRate));
    let step = await measure(rate);
    // One pause of the machine must not end the search, but an answer that was not right is never tried away.
    if (step.right === step.calls && !sustains(step, p99Ms)) step = await measure(rate);
    steps.push(step);
    if (sustains(step, p99Ms)) highest = step;
    else ceiling = step;
  }

  await attempt(startRate);
  for (let left = MAX_DOUBLINGS; left > 0 && highest && !ceiling; left--) await attempt(highest.rate * 2);
  for (let left = MAX_HALVINGS; left > 0 && ceiling && !highest && !ceiling.wrong; left--)
    await attempt(ceiling.rate / 2);
  for (let left = BISECTIONS; left > 0 && highest && ceiling; left--) await attempt((highest.rate + ceiling.rate) / 2);
  return { steps: steps.sort((left, right) => left.rate - right.rate), highest, ceiling };
}

/** A step that is far behind has failed already, so its backlog is dropped rather than worked off. */
export const stepOf = (client: Client, name: string, seconds: number, p99Ms: number) => (rate: number) =>
  runAtRate(client, [{ rate, seconds }], {
    label: `${name} at ${rate}/s`,
    maxWaitMs: Math.min(client.timeoutMs, Math.max(500, 4 * p99Ms)),
  });
