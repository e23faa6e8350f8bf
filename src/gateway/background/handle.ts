// The front's handle on controllers, `narrowRules` and Sluice's own jobs, which run on threads of their own while the replica leads.
import { EventEmitter } from "node:events";
import type { Registry } from "prom-client";
import { withSettings } from "../../admission/policy.ts";
import { runsController } from "../../background/reconciler.ts";
import type { Logger } from "../../base/log.ts";
import { equalJson } from "../../kube/json.ts";
import { hasModules, type Plan, type PlannedPolicy } from "../../plan/plan.ts";
import type { Rule } from "../../sdk/plugin.ts";
import { findHoarder } from "./blame.ts";
import { Jobs, type JobConfig, type Seat } from "./jobs.ts";
import { Lane, type LaneOptions } from "./lane.ts";
import { BackgroundMetrics } from "./metrics.ts";
import { BEAT_MS, SLOW_BEAT_MS } from "./protocol.ts";
import type { Thread } from "./thread.ts";

const PATIENCE = { stuckMs: 10_000, answerMs: 5000 };

export interface BackgroundOptions
  extends Pick<LaneOptions, "snapshot" | "connect" | "logLevel">, Partial<typeof PATIENCE> {
  readonly log: Logger;
  readonly registry: Registry;
}

/** A thread cannot unload a module or stop what it has started, so a user's plugin that changes gets a new one. */
const laneOf = ({ source, key }: PlannedPolicy) => ("bundle" in source ? key : "built-in");

export class Background extends EventEmitter<{ narrowed: [] }> {
  readonly #options: LaneOptions;
  readonly #lanes = new Map<string, Lane>();
  readonly #jobs: Jobs;
  readonly #closing = new Set<Promise<void>>();
  #policies: readonly PlannedPolicy[] = [];
  #narrowed = new Map<string, readonly Rule[]>();
  #isLeading = false;
  #seat: Seat | undefined;
  #isClosed = false;
  #residentMiB: number | undefined;
  #looks: NodeJS.Timeout | undefined;

  constructor({ registry, ...options }: BackgroundOptions) {
    super();
    const sharedWord = () => new Int32Array(new SharedArrayBuffer(4));
    // What the process has gained is then accounted for.
    const onBloated = () => this.#threads.forEach((thread) => (thread.gainedMiB = 0));
    this.#options = {
      ...PATIENCE,
      ...options,
      beatMs: sharedWord(),
      heapMiB: sharedWord(),
      onBloated,
      onNarrowed: () => this.#narrow(),
      metrics: new BackgroundMetrics(registry),
    };
    this.#jobs = new Jobs(this.#options);
  }

  /** By a policy's name, why its generating cannot be done in full. Only the holder of the Lease knows. */
  get troubles(): ReadonlyMap<string, string> {
    return this.#jobs.troubles;
  }

  /** Whether a job needs a holder of the Lease. */
  get hasJobs(): boolean {
    return this.#jobs.isWanted;
  }

  /**
   * By name, the rules to register for each policy that has `narrowRules`, with the config's settings. A policy is absent
   * until its first answer, and has all its rules while it gives none.
   */
  get narrowed(): ReadonlyMap<string, readonly Rule[]> {
    return this.#narrowed;
  }

  follow(plan: Plan, heapMiB: number, config?: JobConfig): void {
    const { policies } = plan;
    if (config) this.#jobs.follow(plan, config);
    Atomics.store(this.#options.heapMiB, 0, heapMiB);
    this.#policies = policies.filter((policy) => policy.narrows || runsController(policy));
    this.#arrange();
    this.#options.metrics.follow(policies, this.#jobs.names);
  }

  setLeading(isLeading: boolean, seat?: Seat): void {
    [this.#isLeading, this.#seat] = [isLeading, seat];
    this.#arrange();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#arrange();
    await Promise.all(this.#closing);
  }

  get #active(): readonly PlannedPolicy[] {
    return this.#isLeading && !this.#isClosed ? this.#policies : [];
  }

  get #threads(): Thread[] {
    return [...this.#lanes.values(), ...this.#jobs.lanes].flatMap(({ thread }) => thread ?? []);
  }

  #arrange(): void {
    const beatMs = hasModules(this.#active) || this.#jobs.isWanted ? BEAT_MS : SLOW_BEAT_MS;
    if (Atomics.exchange(this.#options.beatMs, 0, beatMs) !== beatMs) this.#stopLooking();
    const wanted = new Map<string, PlannedPolicy[]>();
    for (const policy of this.#active) wanted.set(laneOf(policy), [...(wanted.get(laneOf(policy)) ?? []), policy]);
    for (const [id, lane] of this.#lanes) {
      if (wanted.has(id)) continue;
      this.#lanes.delete(id);
      this.#retire(lane);
    }
    for (const [id, policies] of wanted) {
      const lane = this.#lanes.get(id) ?? new Lane(this.#options);
      this.#lanes.set(id, lane);
      lane.follow(policies);
    }
    for (const lane of this.#jobs.arrange(this.#isLeading && !this.#isClosed ? this.#seat : undefined))
      this.#retire(lane);
    if (wanted.size + this.#jobs.lanes.length > 0) this.#looks ??= setInterval(() => this.#look(), beatMs);
    else this.#stopLooking();
    this.#narrow();
  }

  #stopLooking(): void {
    clearInterval(this.#looks);
    this.#looks = this.#residentMiB = undefined;
    for (const thread of this.#threads) thread.silentLooks = 0;
  }

  #retire(lane: { close(): Promise<void> }): void {
    const closed = lane.close().finally(() => this.#closing.delete(closed));
    this.#closing.add(closed);
  }

  #look(): void {
    const residentMiB = process.memoryUsage.rss() / 2 ** 20;
    for (const lane of [...this.#lanes.values(), ...this.#jobs.lanes])
      lane.look(residentMiB - (this.#residentMiB ?? residentMiB));
    this.#residentMiB = residentMiB;
    findHoarder(this.#threads, Atomics.load(this.#options.heapMiB, 0))?.fail("memory");
    this.#narrow();
  }

  #narrow(): void {
    const narrowed = new Map<string, readonly Rule[]>();
    for (const policy of this.#active.filter(({ narrows }) => narrows)) {
      const rules = this.#lanes.get(laneOf(policy))?.narrowing(policy);
      if (rules) narrowed.set(policy.name, rules === "all" ? policy.rules : withSettings(rules, policy.webhook));
    }
    if (equalJson([...narrowed], [...this.#narrowed])) return;
    this.#narrowed = narrowed;
    this.emit("narrowed");
  }
}
