// Which of Sluice's own jobs a plan calls for, and their lanes.
import { REPORTS } from "../../background/reports/scanned.ts";
import { keepsReports, type Config } from "../../plan/config/schema.ts";
import type { Plan } from "../../plan/plan.ts";
import { JobLane } from "./job-lane.ts";
import type { Assignment } from "./protocol.ts";
import type { SuccessionOptions } from "./succession.ts";

export type JobConfig = Pick<Config, "profiles" | "reports">;

/** What the holder of the Lease knows of its place in the cluster. */
export type Seat = Pick<Assignment, "home" | "kubeconfig">;

type Wanted = Omit<Assignment, keyof Seat>;

/** A thread cannot unload a module, so a user's plugin that changes calls for a new one. */
const laneOf = ({ job, plan }: Wanted) =>
  [job, ...plan.policies.flatMap(({ source, key }) => ("bundle" in source ? key : []))].join();

export class Jobs {
  /** Those that metrics go by. */
  names: readonly string[] = [];
  readonly #lanes = new Map<string, JobLane>();
  #wanted: readonly Wanted[] = [];

  constructor(
    private readonly options: SuccessionOptions,
    private readonly onTroubles: () => void,
  ) {}

  get isWanted(): boolean {
    return this.#wanted.length > 0;
  }

  get lanes(): JobLane[] {
    return [...this.#lanes.values()];
  }

  get troubles(): Map<string, string> {
    return new Map(this.lanes.flatMap(({ troubles }) => [...troubles]));
  }

  follow(plan: Plan, config: JobConfig): void {
    this.#wanted = keepsReports(config) ? [{ job: "reports", plan, settings: config.reports }] : [];
    this.names = keepsReports(config) ? [REPORTS] : [];
  }

  /** Without a seat none runs. Returns the lanes that are to be closed. */
  arrange(seat: Seat | undefined): JobLane[] {
    const unwanted = new Map(this.#lanes);
    for (const assignment of seat ? this.#wanted.map((it) => ({ ...it, ...seat })) : []) {
      const id = laneOf(assignment);
      const lane = this.#lanes.get(id) ?? new JobLane(this.options, this.onTroubles);
      this.#lanes.set(id, lane);
      unwanted.delete(id);
      lane.follow(assignment);
    }
    for (const id of unwanted.keys()) this.#lanes.delete(id);
    return [...unwanted.values()];
  }
}
