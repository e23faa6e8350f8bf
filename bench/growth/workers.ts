import { measureCosts } from "../cost.ts";
import type { Report } from "../report/report.ts";
import { engineOf, startGateway } from "../servers/gateway.ts";
import { residentMiB } from "../usage.ts";
import { SCC_CONFIG, sccCases, sccState } from "../workloads/scc.ts";
import type { GrowthFlags } from "./flags.ts";

export async function growWorkers(report: Report, flags: GrowthFlags): Promise<void> {
  const [state, cases] = [await sccState(), sccCases("mutate")];
  const subjects = [];
  for (const workers of flags.workerCounts) {
    const gateway = await startGateway({ config: SCC_CONFIG, state, workers });
    subjects.push({ ...engineOf(`workers: ${workers}`, gateway, "mutate"), cases, workers, stop: gateway.stop });
  }
  const costs = await measureCosts(subjects, flags.roundSeconds);
  const rows = subjects.map(({ workers, pid }, at) => ({ workers, mib: residentMiB(pid), ...costs[at]! }));
  await Promise.all(subjects.map(({ stop }) => stop()));
  report.table("Worker count: SCC, mutating, flat out", rows, {
    workers: ({ workers }) => workers,
    "reviews/s": ({ perSecond }) => perSecond,
    "CPU µs/review": ({ cpuUs }) => cpuUs,
    "front µs/review": ({ mainThreadUs }) => mainThreadUs,
    "front full at/s (calculated)": ({ mainThreadUs }) => 1e6 / mainThreadUs,
    "memory MiB": ({ mib }) => mib,
  });
  report.save({ flags, rows });
}
