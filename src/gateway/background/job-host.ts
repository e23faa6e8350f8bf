// What a background thread does for one of Sluice's own jobs.
import { setMaxListeners } from "node:events";
import { getPriority, setPriority } from "node:os";
import { failureLog } from "../../background/failure-log.ts";
import type { Job, Site } from "../../background/jobs/job.ts";
import { connect } from "../../cluster/connect.ts";
import { liveSource } from "../../cluster/live-source.ts";
import { assemble, type Engine } from "../../engine/engine.ts";
import type { Workplace } from "./duties.ts";
import { guardSecrets } from "./guarding.ts";
import type { Assignment, Progress } from "./protocol.ts";

const REPORT_MS = 250;
/** Any more, and a busy node would starve the thread. */
const NICENESS = 10;

const JOBS = {
  reports: async () => (await import("../../background/reports/job.ts")).Reports,
  generating: async () => (await import("../../background/generating/job.ts")).Generating,
};

export interface JobHost {
  follow(assignment: Assignment): Promise<void>;
  close(): Promise<void>;
}

/** Tells the front what has changed since the last call. */
function progressOf({ front, log }: Workplace) {
  const runs = new Map<string, Progress["runs"][number][]>();
  const logTrouble = failureLog(log, "some background work cannot be done");
  let told = new Map<string, Pick<Progress, "depth" | "trouble">>();
  const onRun: Site["onRun"] = (name, run) => runs.get(name)?.push(run) ?? runs.set(name, [run]);
  function report(job: Job): void {
    const now = new Map(job.standings().map(({ name, ...standing }) => [name, standing]));
    for (const plugin of new Set([...now.keys(), ...told.keys()])) {
      const [{ depth = 0, trouble } = {}, before] = [now.get(plugin), told.get(plugin)];
      if (trouble && !before?.trouble) logTrouble(trouble, plugin);
      if (runs.has(plugin) || depth !== before?.depth || trouble !== before.trouble)
        void front.progress.asEvent({ plugin, depth, trouble, runs: runs.get(plugin) ?? [] });
    }
    runs.clear();
    told = now;
  }
  return { onRun, report };
}

export async function startJob({ job: name, kubeconfig, home }: Assignment, workplace: Workplace): Promise<JobHost> {
  // On Linux a priority is a thread's own, so reviews get the processor first.
  if (name === "reports" && process.platform === "linux") setPriority(Math.min(getPriority() + NICENESS, 19));
  const { reader, log } = workplace;
  const client = await connect({ kubeconfig, log });
  const source = liveSource(client, log);
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const { onRun, report } = progressOf(workplace);
  const site: Site = { client, source, reader, home, log, onRun, signal: ending.signal };
  const { calls, guarding } = guardSecrets(workplace.calls);
  const job = new (await JOBS[name]())(site, guarding);
  const timer = setInterval(() => report(job), REPORT_MS);
  let engine: Engine | undefined;
  let latest: Assignment | undefined;
  let last: Promise<void> = Promise.resolve();

  async function enact(assignment: Assignment): Promise<void> {
    if (assignment !== latest) return;
    engine = await assemble(assignment.plan, { ...workplace, calls, isLive: true, previous: engine });
    if (!ending.signal.aborted) job.follow(engine, assignment.settings);
  }
  return {
    follow(assignment) {
      latest = assignment;
      return (last = last.then(() => enact(assignment)));
    },
    async close() {
      ending.abort();
      clearInterval(timer);
      await job.close();
      report(job);
      await source.close();
    },
  };
}
