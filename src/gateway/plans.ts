// Puts plans into force, each as its difference from the last: first its data, then its code, then all workers at once.
import { nowMs } from "../base/clock.ts";
import type { Config } from "../plan/config/schema.ts";
import { changesModuleCode, newNeeds, outgoingPolicies } from "../plan/difference.ts";
import type { Plan, PlannedPolicy } from "../plan/plan.ts";
import type { Pool } from "./pool/pool.ts";
import type { RouteTable, Routing } from "./routing.ts";
import type { Watcher } from "./watcher/handle.ts";

const READY_SECONDS = 120;
/** For a review that a worker claimed in the very moment of the change. */
const GRACE_MS = 1000;

/** A plan, with the keys of the config that change along with it. */
export interface Revision {
  readonly plan: Plan;
  readonly config: Config;
}

export interface PlansOptions {
  readonly pool: Pool;
  readonly watcher: Watcher;
  readonly routing: Routing;
  /** Called in the same turn in which the workers change over. */
  readonly onEnacted: (revision: Revision, table: RouteTable) => void;
  /** No review can need these policies any more. */
  readonly onForgotten: (names: readonly string[]) => void;
}

export class Plans {
  inForce: Revision | undefined;
  #coming: Revision | undefined;
  /** The last plan that workers were told of. */
  #briefed: Plan | undefined;
  /** Policies that have left the plan, while reviews that began before may still read their data. */
  readonly #draining = new Set<readonly PlannedPolicy[]>();
  #attempt = new AbortController();
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: PlansOptions) {}

  /** Resolves to false if a later call has overtaken it. On a failure, the plan in force stays. */
  apply(revision: Revision): Promise<boolean> {
    this.#attempt.abort();
    const { signal } = (this.#attempt = new AbortController());
    const applied = this.#last.then(() => !signal.aborted && this.#try(revision, signal));
    this.#last = applied.catch(() => undefined);
    return applied;
  }

  async #try(revision: Revision, overtaken: AbortSignal): Promise<boolean> {
    // The first plan has nothing to fall back on, and waits for as long as it takes.
    const late = this.inForce && AbortSignal.timeout(READY_SECONDS * 1000);
    this.#coming = revision;
    try {
      await this.#enact(revision, AbortSignal.any(late ? [overtaken, late] : [overtaken]));
      return true;
    } catch (error) {
      if (overtaken.aborted) return false;
      const missing = this.options.watcher.faults().join("; ") || "its workers have not started";
      throw late?.aborted ? new Error(`it was not ready in ${READY_SECONDS} s: ${missing}`) : error;
    } finally {
      // The next plan most likely needs the same lists, which must not begin again.
      if (!overtaken.aborted) this.#release(() => (this.#coming = undefined));
    }
  }

  async #enact(revision: Revision, signal: AbortSignal): Promise<void> {
    const { pool, watcher, routing, onEnacted } = this.options;
    const { plan, config } = revision;
    const old = this.inForce?.plan;
    const needs = newNeeds(old, plan);
    await this.#hold();
    await watcher.settled(needs.all, signal);
    const faults = old ? await watcher.settled(needs.enforced, signal) : [];
    if (faults.length > 0) throw new Error(`its policies' data cannot be read: ${faults.join("; ")}`);

    const table = routing.tableFor(plan);
    const seats = pool.seats.reserve(plan).map(({ id, standing, tally }) => ({ id, standing, tally }));
    const needsNewWorkers = changesModuleCode(this.#briefed, plan);
    this.#briefed = plan;
    await pool.prepare(
      { plan, seats, routes: table.names, heapMiB: config.limits.workerHeapMiB },
      needsNewWorkers,
      signal,
    );

    this.inForce = revision;
    pool.enact(plan, config.limits);
    routing.remember(table.layout);
    onEnacted(revision, table);
    this.#drain(outgoingPolicies(old, plan));
  }

  #drain(policies: readonly PlannedPolicy[]): void {
    if (policies.length === 0) return;
    const deadlines = this.options.pool.ledger.all().map(({ deadlineMs }) => deadlineMs - nowMs());
    this.#draining.add(policies);
    setTimeout(
      () => this.#release(() => this.#draining.delete(policies)),
      Math.max(0, ...deadlines) + GRACE_MS,
    ).unref();
  }

  #release(change: () => void): void {
    const { pool, onForgotten } = this.options;
    change();
    // A watcher that has ended fails the probe, and holds nothing.
    this.#hold().catch(() => undefined);
    onForgotten(pool.seats.keep(new Set(this.#live().map(({ name }) => name))));
  }

  #live(): PlannedPolicy[] {
    const revisions = new Set([this.inForce, this.#coming]);
    return [...this.#draining, ...[...revisions].map((it) => it?.plan.policies ?? [])].flat();
  }

  async #hold(): Promise<void> {
    const { config } = this.#coming ?? this.inForce ?? {};
    if (config) await this.options.watcher.hold(this.#live(), config);
  }
}
