// A background thread: it runs the controllers and `narrowRules` of the policies that the front gives it, or one job.
import { connectCalls } from "../../base/calls.ts";
import { createLogger } from "../../base/log.ts";
import { errorLogger } from "../../engine/error-log.ts";
import { instantiate } from "../../plan/code.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { ClusterCalls } from "../../services/cluster-calls.ts";
import { SnapshotReader } from "../../snapshot/reader.ts";
import { startDuties, type Workplace } from "./duties.ts";
import type { JobHost } from "./job-host.ts";
import { BEAT_MS, type Assignment, type BackgroundSetup, type FrontCalls, type ThreadCalls } from "./protocol.ts";
import { showVitals } from "./vitals.ts";

export function runBackground(setup: BackgroundSetup): void {
  const log = createLogger(setup.logLevel);
  const reader = new SnapshotReader(setup.snapshot, setup.readerId);
  const working = new Map<string, () => void>();
  const idOf = ({ key, mode }: PlannedPolicy) => `${key} ${mode}`;
  let wanted: readonly PlannedPolicy[] = [];
  let job: Promise<JobHost> | undefined;

  async function work(assignment: Assignment): Promise<void> {
    job ??= import("./job-host.ts").then(({ startJob }) => startJob(assignment, workplace));
    await (await job).follow(assignment);
  }

  async function follow(policies: readonly PlannedPolicy[]): Promise<void> {
    if (job) return (await job).close();
    wanted = policies;
    const ids = new Set(policies.map(idOf));
    for (const [id, stop] of working) {
      if (ids.has(id)) continue;
      stop();
      working.delete(id);
    }
    await reader.attach(policies.flatMap(({ needs }) => needs));
    for (const policy of policies.filter((it) => !working.has(idOf(it)))) {
      const plugin = await instantiate(policy);
      // A later call has taken over.
      if (wanted !== policies) return;
      working.set(idOf(policy), startDuties(policy, plugin, workplace));
    }
  }

  const front = connectCalls<FrontCalls, ThreadCalls>(setup.front, { follow, work });
  const calls = connectCalls<ClusterCalls>(setup.cluster, {});
  const workplace: Workplace = {
    reader,
    calls,
    front,
    log,
    reporters: new Set(),
    onReport: (plugin, message) => log.warn({ plugin }, message),
  };
  let soon: NodeJS.Timeout | undefined;
  function report(): void {
    clearTimeout(soon);
    soon = undefined;
    for (const reporter of workplace.reporters) reporter();
  }
  showVitals(setup, (isBloated) => (isBloated ? void front.bloated.asEvent() : report()));
  reader.follow(() => (soon ??= setTimeout(report, BEAT_MS)));
  // What a plugin throws from a timer of its own leaves its controller as it was.
  const logError = errorLogger(log);
  process.on("uncaughtException", (error) => logError(wanted.length === 1 ? wanted[0] : undefined, error));
}
