// What a background thread does for one policy.
import { failureLog } from "../../background/failure-log.ts";
import { runsController } from "../../background/reconciler.ts";
import { runController } from "../../background/run-controller.ts";
import type { Remote } from "../../base/calls.ts";
import type { Logger } from "../../base/log.ts";
import { scopeOf, type Surroundings } from "../../engine/scopes.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { Plugin, Rule } from "../../sdk/plugin.ts";
import type { Cluster } from "../../sdk/reads.ts";
import { checkRules } from "../../sdk/schemas.ts";
import type { FrontCalls, Progress } from "./protocol.ts";

export interface Workplace extends Surroundings {
  readonly front: Remote<FrontCalls>;
  readonly log: Logger;
  /** Called at each beat, and soon after the snapshot changes. */
  readonly reporters: Set<() => void>;
}

function keepReporting({ reporters }: Workplace, report: () => void): () => void {
  reporters.add(report);
  report();
  return () => void reporters.delete(report);
}

function narrow(policy: PlannedPolicy, plugin: Plugin, workplace: Workplace): () => void {
  const { reader, front, log } = workplace;
  const { derive } = scopeOf(policy, plugin, workplace);
  const reportFailure = failureLog(log, "narrowRules failed, so all of the plugin's rules are registered");
  // A failure is a value too, so that it is tried again only when what it read changes.
  function build(cluster: Cluster): { rules?: readonly Rule[] } {
    try {
      return { rules: checkRules(plugin.narrowRules?.(cluster)) };
    } catch (error) {
      reportFailure(error);
      return {};
    }
  }
  let told: object | undefined;
  return keepReporting(workplace, () => {
    reader.catchUp();
    const answer = derive(build);
    if (answer !== told) void front.narrowed.asEvent(policy.key, answer.rules);
    told = answer;
  });
}

function control(policy: PlannedPolicy, plugin: Plugin, workplace: Workplace): () => void {
  const { reader, front, log } = workplace;
  const { controller, reads = {} } = plugin;
  if (!controller) throw new Error(`the plugin ${policy.name} has lost the controller that it had when it was loaded`);
  const runs: Progress["runs"][number][] = [];
  const running = runController(
    {
      controller,
      reads,
      scope: scopeOf(policy, plugin, workplace),
      reader,
      onRun: ({ result, seconds, isRetry }) => runs.push({ result, seconds, isRetry }),
    },
    log,
  );
  let toldDepth = 0;
  function report(): void {
    if (runs.length === 0 && running.depth === toldDepth) return;
    toldDepth = running.depth;
    void front.progress.asEvent({ plugin: policy.name, depth: toldDepth, runs: runs.splice(0) });
  }
  const stopReports = keepReporting(workplace, report);
  return () => {
    running.stop();
    stopReports();
    report();
  };
}

/** Returns the way to end them. */
export function startDuties(policy: PlannedPolicy, plugin: Plugin, shared: Workplace): () => void {
  const workplace = { ...shared, log: shared.log.child({ plugin: policy.name }) };
  const duties = [...(policy.narrows ? [narrow] : []), ...(runsController(policy) ? [control] : [])];
  const stops = duties.map((start) => start(policy, plugin, workplace));
  return () => stops.forEach((stop) => stop());
}
