import { memoryTrend } from "../usage.ts";
import { met, type Report } from "./report.ts";
import { figure } from "./table.ts";

export function reportMemory(report: Report, samples: readonly { mib: number }[]) {
  const trend = memoryTrend(samples.map(({ mib }) => mib));
  const peaks = `at most ${figure(trend.middleMiB)} in the middle third and ${figure(trend.lastMiB)} in the last`;
  report.say(`Memory: ${figure(trend.firstMiB)} MiB at first, ${peaks} (within 10%: ${met(trend.isFlat)})`);
  return trend;
}
