// What follows from a worker's stall, leak or end. A stalled worker is not ended while its request can still be answered:
// it leaves for a side lane with the policy, so that a slow one is given its whole deadline and costs the others nothing.
import { faultVerdict } from "../../admission/verdict.ts";
import type { Logger } from "../../base/log.ts";
import { BACKGROUND } from "./activity.ts";
import { isApart } from "./lanes.ts";
import type { Entry, Ledger } from "./ledger.ts";
import { laneOf, type Misdeed, type Seats } from "./seats.ts";
import { NO_POLICY } from "./shared-queue.ts";
import { looks, type Thread } from "./thread.ts";

const MIB = 2 ** 20;
/** A shorter stall may be a collection, or a busy machine. */
const ISOLATED_AFTER = looks(250);
/** A worker is ended once it has been stuck this long on a request that is over. */
const HOPELESS = looks(1000);
const HOPELESS_IN_BACKGROUND = looks(30_000);
/** A derived value outlives the request that began it, and the next would have to begin it again. */
const HOPELESS_IN_BUILD = looks(60_000);
/** What other threads may add to the process during a stall. */
const GROWTH_ALLOWANCE_MIB = 128;
/** Up to this multiple of its limit, a worker may finish its reviews. */
const BURSTING = 1.5;

const WHAT_IT_DID: Record<Misdeed, string> = {
  stuck: "kept its worker from all other reviews",
  exit: "ended its worker",
  memory: "ran out of memory",
};

export interface BlamingOptions {
  readonly ledger: Ledger;
  readonly seats: Seats;
  readonly log: Logger;
  readonly onReplaced: (cause: Misdeed, policy: string | undefined) => void;
}

export class Blaming {
  heapMiB = Infinity;

  constructor(private readonly options: BlamingOptions) {}

  stalled(thread: Thread): void {
    const { ledger, seats } = this.options;
    const { task, isBuilding } = thread.activity;
    const running = this.#running(thread);
    for (const entry of ledger.claimedBy(thread.id)) if (entry !== running) ledger.requeue(entry);
    const seat = seats.get(task.policy);
    if (seat && thread.stuckLooks >= ISOLATED_AFTER) {
      seats.isolate(seat, "stuck", thread.lane);
      if (!isApart(thread.lane)) thread.moveTo(laneOf(seat));
    }
    const patience = isBuilding ? HOPELESS_IN_BUILD : task.slot === BACKGROUND ? HOPELESS_IN_BACKGROUND : HOPELESS;
    if (seat && thread.grownBytes > (this.heapMiB + GROWTH_ALLOWANCE_MIB) * MIB) thread.stop("memory");
    else if (!running && thread.stuckLooks >= patience) thread.stop("stuck");
  }

  /** The worker may be far from done with that review, so it goes too. */
  costly(thread: Thread, id: number): void {
    const { ledger, seats } = this.options;
    const seat = seats.get(id);
    if (!seat) return;
    seats.isolate(seat, "stuck", thread.lane);
    if (isApart(thread.lane)) return;
    const running = this.#running(thread);
    for (const entry of ledger.claimedBy(thread.id)) if (entry !== running) ledger.requeue(entry);
    thread.moveTo(laneOf(seat));
  }

  bloated(thread: Thread, bytes: number, suspect = NO_POLICY): void {
    const seat = this.options.seats.get(suspect);
    if (seat && !thread.fault) this.options.seats.isolate(seat, "memory", thread.lane, true);
    thread.fault ??= { cause: "memory", policy: suspect };
    if (bytes > this.heapMiB * MIB * BURSTING) thread.stop();
  }

  /** Refuses the requests at fault, and runs the worker's others again. */
  ended(thread: Thread): void {
    const { ledger, seats, log, onReplaced } = this.options;
    const { policy: last } = thread.activity.task;
    const { cause, policy } = thread.fault ?? { cause: "exit", policy: last };
    const seat = seats.get(policy);
    const name = seat?.policy.name;
    const running = this.#running(thread);
    for (const entry of ledger.claimedBy(thread.id)) {
      // Outside a plugin, the request may only have been the last straw for a heap that something else had filled.
      const wasCaught = entry === running && (seat ? policy === last : entry.crashes++ > 0);
      const feedsLeak = cause === "memory" && seat && ledger.queue.policyOf(entry.slot) === policy;
      if (wasCaught || feedsLeak)
        ledger.refuse(entry, faultVerdict(cause === "stuck" ? "timeout" : "error", name, WHAT_IT_DID[cause]));
      else if (!ledger.requeue(entry))
        ledger.refuse(entry, faultVerdict("error", undefined, "lost the worker after a write"));
    }
    if (seat && !seat.apartFor) seats.isolate(seat, cause, thread.lane);
    log.error({ cause, plugin: name }, "replacing a worker");
    onReplaced(cause, name);
  }

  #running({ activity: { task } }: Thread): Entry | undefined {
    return this.options.ledger.find(task.slot, task.generation);
  }
}
