// What the front and a worker say to each other.
import type { MessagePort } from "node:worker_threads";
import type { LogLevel } from "../../base/log.ts";
import type { Plan, PlannedPolicy } from "../../plan/plan.ts";
import type { TapSetup } from "../../recording/channel.ts";
import type { SnapshotMemory } from "../../snapshot/memory.ts";
import type { RouteName } from "./route-ids.ts";
import type { SharedSeat } from "./seats.ts";
import type { QueueMemory } from "./shared-queue.ts";

/**
 * The longest that a thread sleeps outside its event loop. A shorter sleep would end before the kernel's next tick, and
 * setting a timer for that costs microseconds in a virtual machine.
 */
export const SLEEP_MS = 5;

/** All that a worker needs to judge by one plan. */
export interface Briefing {
  readonly plan: Plan;
  /** In the order of the plan's policies. */
  readonly seats: readonly SharedSeat[];
  /** By id. */
  readonly routes: ReadonlyMap<number, RouteName>;
  readonly heapMiB: number;
}

/** A name stands for the policy and the seat that the last briefing gave. */
export interface Retold extends Omit<Briefing, "plan" | "seats"> {
  readonly plan: Omit<Plan, "policies"> & { policies: readonly (string | readonly [PlannedPolicy, SharedSeat])[] };
}

export interface WorkerCalls {
  /** Resolves once the worker can judge by the plan, should it come into force, or else to why it cannot. */
  prepare(briefing: Retold): Promise<string | undefined>;
  /** From now on it takes the reviews of a rehearsal too. */
  stageRehearsal(): Promise<void>;
  moveTo(lane: number): void;
  /** Without arguments, recording ends. */
  record(port?: MessagePort, setup?: Omit<TapSetup, "port">): void;
  /** Once this has returned, the worker claims nothing more. */
  retire(): void;
}

export interface FrontCalls {
  /** The worker holds more than it may. `suspect` is the seat of the policy that most likely keeps it. */
  bloated(bytes: number, suspect: number | undefined): void;
  /** The policies of this seat's tenant take more of the worker's time than is theirs. */
  costly(seat: number): void;
}

/** What every worker of a process shares. */
export interface Workplace {
  readonly queue: QueueMemory;
  readonly snapshot: SnapshotMemory;
  /** A tally of the time that reviews waited. */
  readonly waits: SharedArrayBuffer;
  /** Of a `DecisionBudget`. */
  readonly decisions: SharedArrayBuffer;
  /** Of the main lane. */
  readonly workers: number;
  readonly isLive: boolean;
  readonly logLevel: LogLevel;
}

/** The one Piscina task of a worker's life. */
export interface WorkerTask extends Workplace {
  readonly id: number;
  readonly lane: number;
  readonly activity: SharedArrayBuffer;
  /** Carries each `AnswerBatch`, and nothing else. */
  readonly answers: MessagePort;
  readonly control: MessagePort;
  /** Leads to the thread that watches the cluster. */
  readonly cluster: MessagePort;
}
