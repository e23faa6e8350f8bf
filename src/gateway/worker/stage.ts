// What a worker judges a claim with. A rehearsal has one of its own, whose counts and errors go nowhere.
import type { Parts } from "../../engine/engine.ts";
import { createTally, POLICY_CELLS, rowOf, TIME_CELLS } from "../../telemetry/worker-tally.ts";
import { DecisionBudget } from "../decisions/budget.ts";
import { NO_POLICY } from "../pool/shared-queue.ts";
import { Prepared } from "./briefings.ts";
import type { Desk } from "./job.ts";
import { Judge } from "./judge.ts";

const REHEARSED_DECISIONS = 100;

export interface Stage {
  readonly desk: Desk;
  readonly judge: Judge;
  /** This worker's row of the tally. */
  readonly waits: Float64Array;
  /** In place of the plan in force. */
  readonly prepared: Prepared | undefined;
}

export async function stageRehearsal(desk: Desk, real: Prepared, parts: Parts): Promise<Stage> {
  const { assembleUnderstudies } = await import("../rehearsal/understudies.ts");
  const engine = await assembleUnderstudies(real.engine.plan, parts);
  const standing = new Int32Array(new SharedArrayBuffer(8));
  const seats = engine.links.map(() => ({ id: NO_POLICY, standing, tally: createTally(POLICY_CELLS, 1) }));
  const decisions = new DecisionBudget();
  decisions.configure(true, 0);
  decisions.refill(REHEARSED_DECISIONS);
  const { queue, blame, outbox } = desk;
  const own = { queue, blame, outbox, decisions, onError: () => undefined };
  return {
    desk: own,
    judge: new Judge(own, parts.reader),
    waits: rowOf(createTally(TIME_CELLS, 1), TIME_CELLS, 0),
    prepared: new Prepared(engine, { seats, routes: new Map(), heapMiB: real.heapMiB }, 0, real.leavesUnread),
  };
}
