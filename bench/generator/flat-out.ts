// Closed loop: each answer is followed by the next call. It shows capacity and cost, and says nothing of latency.
import { showProgress } from "../report/progress.ts";
import { type Client, KEPT_CONNECTIONS } from "./client.ts";
import { requireAllRight, Tally } from "./tally.ts";

export interface Throughput {
  readonly reviews: number;
  readonly perSecond: number;
}

/** Throws unless every answer is right. */
export async function runFlatOut(
  client: Client,
  seconds: number,
  label: string,
  calls = KEPT_CONNECTIONS,
): Promise<Throughput> {
  await client.connect();
  const [tally, startMs] = [new Tally(), performance.now()];
  const elapsedMs = () => performance.now() - startMs;
  const housekeeping = setInterval(() => {
    client.expire();
    showProgress(label, elapsedMs(), seconds * 1000, `${tally.counts.right} right`);
  }, 200);
  await new Promise<void>((resolve) => {
    function ready(): void {
      while (elapsedMs() < seconds * 1000 && client.inFlight < calls) {
        if (client.trySend(performance.now())) continue;
        client.dial(calls - client.inFlight);
        break;
      }
      if (client.inFlight === 0) resolve();
    }
    client.listener = { ready, ended: (finding, sentMs) => tally.add(finding, performance.now() - sentMs) };
    ready();
  });
  clearInterval(housekeeping);
  client.listener = undefined;
  requireAllRight(label, tally.totals());
  return { reviews: tally.counts.right, perSecond: (tally.counts.right / elapsedMs()) * 1000 };
}
