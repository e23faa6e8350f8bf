// How many workers a lane has. The main lane is kept at full strength; a side lane has one, and more while reviews wait.
import { MAIN_LANE } from "./lanes.ts";
import { looks, type Thread } from "./thread.ts";
import { nowMs } from "../../base/clock.ts";

export const MAX_STAND_INS = 3;

/** A stalled policy must not take the processors from everything else. */
const SIDE_STAND_INS = 1;
const BACKLOG_MS = 100;
const SURPLUS_LINGERS_MS = 60_000;
const FAIR_TURN = looks(1000);
/** Until then, a further worker would only build the same derived value. */
const LONG_BUILD = looks(10_000);

export interface Demand {
  /** How long the oldest unclaimed review has waited. */
  readonly waitedMs: number | undefined;
  /** A policy lives in the lane, or reviews have come to it lately. */
  readonly isInUse: boolean;
}

export class Staffing {
  #shortMs = -Infinity;

  constructor(
    readonly lane: number,
    private readonly workers: number,
  ) {}

  /** Retires or ends the threads that should go, and returns how many to start. */
  adjust(threads: readonly Thread[], { waitedMs, isInUse }: Demand): number {
    const isMain = this.lane === MAIN_LANE;
    const least = isMain ? this.workers : Number(isInUse || waitedMs !== undefined);
    const fit = threads.filter(({ isFit }) => isFit);
    const stalled = threads.filter(({ isStalled }) => isStalled);
    const hasBacklog = !isMain && waitedMs !== undefined && waitedMs >= BACKLOG_MS;
    if (hasBacklog || stalled.length > 0) this.#shortMs = nowMs();
    this.#retire(threads, least);

    const mayGrow =
      hasBacklog &&
      !threads.some(({ stage }) => stage === "starting") &&
      !stalled.some(({ activity, stuckLooks }) => activity.isBuilding && stuckLooks < LONG_BUILD);
    let wanted = least - fit.length - (isMain ? 0 : stalled.length);
    if (mayGrow && fit.length < this.workers) wanted = 1;
    // Those that only finish their last reviews must not keep the lane from having anyone.
    const room = this.workers + (isMain ? MAX_STAND_INS : SIDE_STAND_INS) - threads.length;
    const isDeserted = threads.every(({ stage }) => stage === "retiring" || stage === "retired");
    if (room <= 0 && waitedMs !== undefined && stalled.length === threads.length) this.#cutShort(stalled);
    return Math.max(0, Math.min(wanted, isDeserted ? Math.max(room, 1) : room));
  }

  #retire(threads: readonly Thread[], least: number): void {
    const available = threads.filter(({ isAvailable }) => isAvailable);
    const worn = available.find(({ isFit }) => !isFit);
    const hasSurplus = available.length > least;
    if (worn && (hasSurplus || (worn.fault && available.length > 1))) worn.retire();
    else if (hasSurplus && nowMs() - this.#shortMs > SURPLUS_LINGERS_MS) available.at(-1)?.retire();
  }

  /** All are stalled and others wait. The oldest stall keeps its whole deadline, so a slow policy still gets reviews done. */
  #cutShort(stalled: readonly Thread[]): void {
    const [newest] = stalled.toSorted((left, right) => left.stuckLooks - right.stuckLooks);
    if (newest && newest.stuckLooks >= FAIR_TURN && !newest.activity.isBuilding) newest.stop("stuck");
  }
}
