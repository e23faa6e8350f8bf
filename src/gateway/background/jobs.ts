// Which of Sluice's own jobs a plan calls for, and their lanes.
import { markAt, type Mark } from "../../background/generating/marks.ts";
import { isActing } from "../../background/generating/permissions.ts";
import { keepsReports, type Config } from "../../plan/config/schema.ts";
import type { Plan, PlannedPolicy } from "../../plan/plan.ts";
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

/** A policy that is older than this has been on trial, or Kyverno's, and what came meanwhile is not its business. */
const YOUNG_MS = 5 * 60_000;

const startOf = ({ birth }: PlannedPolicy): Mark =>
  birth && Date.now() - Date.parse(birth.time) < YOUNG_MS ? birth : markAt(Date.now());

export class Jobs {
  /** Those that metrics go by. */
  names: readonly string[] = [];
  readonly #lanes = new Map<string, JobLane>();
  #wanted: readonly Wanted[] = [];
  #starts = new Map<string, Mark>();
  #hasGenerated = false;

  constructor(private readonly options: SuccessionOptions) {}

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
    const acting = plan.policies.filter(isActing);
    this.#starts = new Map(acting.map((it) => [it.name, this.#starts.get(it.name) ?? startOf(it)]));
    // With the last such policy gone, what it made may still have to go.
    this.#hasGenerated ||= acting.length > 0 || plan.objects?.mode === "enforce";
    const settings = { maxWritesPerSecond: config.reports.maxWritesPerSecond, starts: this.#starts };
    const forGenerating = { ...plan, policies: plan.policies.filter(({ acts }) => acts) };
    this.#wanted = [
      ...(keepsReports(config) ? [{ job: "reports", plan, settings } as const] : []),
      ...(this.#hasGenerated ? [{ job: "generating", plan: forGenerating, settings } as const] : []),
    ];
    this.names = [...this.#wanted.map(({ job }) => `sluice:${job}`), ...this.#starts.keys()];
  }

  /** Without a seat none runs. Returns the lanes that are to be closed. */
  arrange(seat: Seat | undefined): JobLane[] {
    const unwanted = new Map(this.#lanes);
    for (const assignment of seat ? this.#wanted.map((it) => ({ ...it, ...seat })) : []) {
      const id = laneOf(assignment);
      const lane = this.#lanes.get(id) ?? new JobLane(this.options);
      this.#lanes.set(id, lane);
      unwanted.delete(id);
      lane.follow(assignment);
    }
    for (const id of unwanted.keys()) this.#lanes.delete(id);
    return [...unwanted.values()];
  }
}
