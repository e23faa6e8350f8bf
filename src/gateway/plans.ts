// Puts plans into force, each as its difference from the last: first its data, then its code, then all workers at once.
import { nowMs } from "../base/clock.ts";
import type { Config } from "../plan/config/schema.ts";
import { changesModuleCode, newNeeds, outgoingPolicies } from "../plan/difference.ts";
import type { Plan, PlannedPolicy } from "../plan/plan.ts";
import type { KindNeed } from "../snapshot/needs.ts";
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

/** The policies that the cluster's objects add to a plan. They have waited for their data by themselves. */
export interface ObjectSupply {
  follow(revision: Revision): Promise<void>;
  /** Resolves once it has all that the cluster holds. */
  loaded(signal: AbortSignal): Promise<void>;
  policiesFor(plan: Plan): PlannedPolicy[];
  /** With those that wait. */
  wanted(): PlannedPolicy[];
}

export interface PlansOptions {
  readonly objects: ObjectSupply;
  readonly pool: Pool;
  readonly watcher: Watcher;
  readonly routing: Routing;
  /** Called in the same turn in which the workers change over. Unless it is a reload, only objects differ. */
  readonly onEnacted: (revision: Revision, table: RouteTable, isReload: boolean) => void;
  /** No review can need these policies any more. */
  readonly onForgotten: (names: readonly string[]) => void;
}

export class Plans {
  inForce: Revision | undefined;
  /** The same without the cluster's objects. */
  configured: Revision | undefined;
  #coming: Revision | undefined;
  /** The one that workers are being prepared for. */
  #switching: Revision | undefined;
  #lastSwitch: Promise<unknown> = Promise.resolve();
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

  /** Puts the cluster's objects into force as they are now, even while a config waits. Resolves to the plan's version. */
  async refresh(): Promise<number> {
    await this.#inTurn(async () => {
      if (this.configured) await this.#switchTo(this.configured, AbortSignal.timeout(READY_SECONDS * 1000));
    });
    return this.inForce?.plan.version ?? 1;
  }

  /** From now on the snapshot holds all that is in force, on its way or draining. */
  async hold(): Promise<void> {
    const { config } = this.#coming ?? this.inForce ?? {};
    if (config) await this.options.watcher.hold(this.#live(), config);
  }

  faults(): readonly string[] {
    return this.options.watcher.faults();
  }

  /** Resolves, once the data is there or out of reach, to why some cannot be read. */
  faultsOf(needs: readonly KindNeed[]): Promise<string[]> {
    const late = AbortSignal.timeout(READY_SECONDS * 1000);
    return this.options.watcher.settled(needs, late).catch(() => [`it was not listed in ${READY_SECONDS} s`]);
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
    const { watcher, objects } = this.options;
    const old = this.configured?.plan;
    const needs = newNeeds(old, revision.plan);
    await this.hold();
    if (!old) await objects.follow(revision).then(() => objects.loaded(signal));
    await watcher.settled(needs.all, signal);
    const faults = old ? await watcher.settled(needs.enforced, signal) : [];
    if (faults.length > 0) throw new Error(`its policies' data cannot be read: ${faults.join("; ")}`);
    await this.#inTurn(() => this.#switchTo(revision, signal));
    await objects.follow(revision);
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#lastSwitch.then(work).finally(() => this.#release(() => (this.#switching = undefined)));
    this.#lastSwitch = done.catch(() => undefined);
    return done;
  }

  async #switchTo(configured: Revision, signal: AbortSignal): Promise<void> {
    const { pool, routing, objects, onEnacted } = this.options;
    const [{ config }, old] = [configured, this.inForce?.plan];
    const policies = [...configured.plan.policies, ...objects.policiesFor(configured.plan)];
    const isSame = policies.length === old?.policies.length && policies.every((it, at) => it === old.policies[at]);
    if (isSame && configured === this.configured && this.#briefed === old) return;
    signal.throwIfAborted();
    const version = Math.max(configured.plan.version, (this.#briefed?.version ?? 0) + 1);
    const plan: Plan = Object.freeze({ ...configured.plan, version, policies });
    const revision = (this.#switching = { plan, config });
    const table = routing.tableFor(plan);
    const seats = pool.seats.reserve(plan).map(({ id, standing, tally }) => ({ id, standing, tally }));
    const needsNewWorkers = changesModuleCode(this.#briefed, plan);
    this.#briefed = plan;
    await pool.prepare(
      { plan, seats, routes: table.names, heapMiB: config.limits.workerHeapMiB },
      needsNewWorkers,
      signal,
    );

    const isReload = configured !== this.configured;
    [this.inForce, this.configured] = [revision, configured];
    pool.enact(plan, config.limits);
    routing.remember(table.layout);
    onEnacted(revision, table, isReload);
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
    this.hold().catch(() => undefined);
    onForgotten(pool.seats.keep(new Set(this.#live().map(({ name }) => name))));
  }

  #live(): PlannedPolicy[] {
    const planned = [this.inForce, this.#coming, this.#switching].map((it) => it?.plan.policies ?? []);
    return [...new Set([...this.#draining, ...planned, this.options.objects.wanted()].flat())];
  }
}
