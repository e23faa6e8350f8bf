// CPU for each review, of several servers side by side.
import { Client, KEPT_CONNECTIONS, type Target } from "./generator/client.ts";
import type { Case } from "./generator/case.ts";
import { runFlatOut } from "./generator/flat-out.ts";
import { median } from "./statistics.ts";
import { cpuOf } from "./usage.ts";

const ROUNDS = 5;
const WARM_UP_ROUNDS = 4;

export interface Subject {
  readonly name: string;
  readonly pid: number;
  readonly target: Target;
  readonly cases: readonly Case[];
}

async function measureRound({ name, pid }: Subject, client: Client, seconds: number, connections: number) {
  await client.connect();
  const before = cpuOf(pid);
  const { reviews, perSecond } = await runFlatOut(client, seconds, name, connections);
  const after = cpuOf(pid);
  const each = (key: keyof typeof after) => (after[key] - before[key]) / reviews;
  return { cpuUs: each("totalUs"), mainThreadUs: each("mainThreadUs"), perSecond };
}

/** The subjects take turns in short rounds, so that the machine's noise falls on all. Multiples are of the first. */
export async function measureCosts(subjects: readonly Subject[], roundSeconds: number, connections = KEPT_CONNECTIONS) {
  const runs = subjects.map((subject) => ({
    subject,
    client: new Client(subject.target, subject.cases, { maxConnections: connections }),
    rounds: [] as Awaited<ReturnType<typeof measureRound>>[],
  }));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const { subject, client, rounds } of runs) {
      const measured = await measureRound(subject, client, roundSeconds, connections);
      if (round >= 0) rounds.push(measured);
    }
  }
  for (const { client } of runs) client.close();
  return runs.map(({ subject, rounds }) => ({
    name: subject.name,
    cpuUs: median(rounds.map(({ cpuUs }) => cpuUs)),
    mainThreadUs: median(rounds.map(({ mainThreadUs }) => mainThreadUs)),
    perSecond: median(rounds.map(({ perSecond }) => perSecond)),
    multiple: median(rounds.map(({ cpuUs }, at) => cpuUs / runs[0]!.rounds[at]!.cpuUs)),
  }));
}
