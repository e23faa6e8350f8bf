import { type Phase, PHASES } from "../../src/sdk/request.ts";
import { measureCosts } from "../cost.ts";
import type { Case } from "../generator/case.ts";
import type { Report } from "../report/report.ts";
import { engineOf, startGateway } from "../servers/gateway.ts";
import { typicalPod } from "../workloads/pod.ts";
import { SCC_CONFIG, sccState, typicalCase } from "../workloads/scc.ts";
import type { GrowthFlags } from "./flags.ts";

const bytesOf = ({ review }: Case) => JSON.stringify(review).length;

function caseOfSize(phase: Phase, bytes: number): Case {
  const withVariables = (extraVariables: number) => typicalCase(phase, typicalPod({ extraVariables }));
  const least = bytesOf(withVariables(0));
  const each = (bytesOf(withVariables(1000)) - least) / 1000;
  return withVariables(Math.max(0, Math.round((bytes - least) / each)));
}

export async function growSize(report: Report, flags: GrowthFlags): Promise<void> {
  const gateway = await startGateway({ config: SCC_CONFIG, state: await sccState(), workers: 1 });
  const rows = [];
  for (const phase of PHASES) {
    const cases = flags.kilobytes.map((kilobytes) => caseOfSize(phase, kilobytes * 1000));
    const subjects = cases.map((one) => ({ ...engineOf(phase, gateway, phase), cases: [one] }));
    const sizes = cases.map(bytesOf);
    for (const [at, cost] of (await measureCosts(subjects, flags.roundSeconds)).entries())
      rows.push({ ...cost, bytes: sizes[at]!, sizeMultiple: sizes[at]! / sizes[0]! });
  }
  await gateway.stop();
  report.table("Review size: SCC, one worker, flat out", rows, {
    phase: ({ name }) => name,
    bytes: ({ bytes }) => bytes,
    "x size": ({ sizeMultiple }) => sizeMultiple,
    "CPU µs/review": ({ cpuUs }) => cpuUs,
    "x cost": ({ multiple }) => multiple,
    "µs/KB": ({ cpuUs, bytes }) => (cpuUs / bytes) * 1000,
    "reviews/s": ({ perSecond }) => perSecond,
  });
  report.save({ flags, rows });
}
