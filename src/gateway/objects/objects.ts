// Makes the cluster's policy objects part of the plan. None of them can hold up a plan, or another object.
import { EventEmitter, once } from "node:events";
import { nowMs } from "../../base/clock.ts";
import type { Logger } from "../../base/log.ts";
import { failureReporter, pause } from "../../base/retry.ts";
import { withOwnNamespace, type ObjectSettings } from "../../plan/objects/settings.ts";
import type { Plan, PlannedPolicy } from "../../plan/plan.ts";
import type { SourceFlags } from "../../services/open-source.ts";
import type { ObjectSupply, Plans, Revision } from "../plans.ts";
import { ObjectsThread } from "./handle.ts";
import type { Batch } from "./protocol.ts";
import { planObject, Slot } from "./slot.ts";
import { Stamps } from "./stamps.ts";

/** Between two plans, unless the last took longer: changes that come faster share one. */
const REST_MS = 100;
const RETRY_MS = 1000;

export interface ObjectsOptions {
  readonly source: SourceFlags;
  readonly ownNamespace: () => Promise<string | undefined>;
  readonly plans: () => Plans;
  readonly log: Logger;
}

export class Objects implements ObjectSupply {
  /** By title. */
  readonly slots = new Map<string, Slot>();
  readonly stamps = new Stamps({
    isComing: (stamp) => [...this.slots.values()].some(({ stamps }) => stamps.includes(stamp)),
    catchUp: () => Promise.resolve(this.thread?.remote.catchUp()).then(() => this.#enact()),
  });
  thread: ObjectsThread | undefined;
  /** Grows whenever slots have come into force. */
  refreshes = 0;
  #settings: ObjectSettings | undefined;
  /** Absent until the cluster's objects are known. */
  #order: readonly string[] | undefined;
  /** Of objects that are gone. */
  #spentStamps: string[] = [];
  #nextPlan: Promise<void> | undefined;
  #rested: Promise<unknown> = Promise.resolve();
  readonly #events = new EventEmitter();
  readonly #report: (error: unknown) => void;

  constructor(private readonly options: ObjectsOptions) {
    this.#report = failureReporter(options.log, "cannot put the cluster's policy objects into force");
  }

  unready(): readonly string[] {
    const { thread } = this;
    if (!thread || thread.end) return thread?.end ? [thread.end] : [];
    return thread.faults.length > 0 || this.#order ? thread.faults : ["not listed yet"];
  }

  async follow({ plan: { objects: settings }, config }: Revision): Promise<void> {
    const { source, ownNamespace, log } = this.options;
    if (settings === this.#settings) return;
    this.#settings = settings;
    if (!settings) return this.close();
    const trust = withOwnNamespace(settings.trust, await ownNamespace());
    if (settings !== this.#settings) return;
    const setup = { source, trust, logLevel: config.logLevel, maxStaleSeconds: config.snapshot.maxStaleSeconds };
    if (this.thread) this.thread.tell((remote) => remote.entrust(trust));
    else this.thread = new ObjectsThread(setup, (batch) => this.#take(batch), log);
  }

  async loaded(signal: AbortSignal): Promise<void> {
    while (this.#settings && (!this.#order || this.#waiting().length > 0)) await once(this.#events, "news", { signal });
  }

  policiesFor({ policies, objects: settings }: Plan): PlannedPolicy[] {
    if (!settings) return [];
    const taken = new Set(policies.map(({ name }) => name));
    const planned = this.#order?.flatMap((title) => planObject(this.slots.get(title)?.adopted, settings) ?? []);
    return planned?.filter(({ name }) => !taken.has(name)) ?? [];
  }

  wanted(): PlannedPolicy[] {
    return [...this.slots.values()].flatMap((slot) => this.#planned(slot) ?? []);
  }

  async close(): Promise<void> {
    const { thread } = this;
    this.thread = this.#order = undefined;
    this.slots.clear();
    await thread?.close();
  }

  #planned = ({ finding }: Slot) => this.#settings && planObject(finding.policy, this.#settings);

  #waiting = () => [...this.slots.values()].filter(({ isWaiting }) => isWaiting);

  #take({ findings, order, stamps }: Batch): void {
    this.#order = order;
    const byNeeds = new Map<string, Slot[]>();
    for (const [title, finding] of findings) {
      const slot = this.slots.get(title) ?? (finding && new Slot(finding));
      if (!slot || !finding) {
        this.#spentStamps.push(...(slot?.stamps ?? []));
        this.slots.delete(title);
        continue;
      }
      this.slots.set(title, Object.assign(slot, { finding, version: undefined }));
      // Namespaces' labels, which Sluice reads on a policy's behalf, are always held.
      const needs = this.#planned(slot)?.declaration.reads.some(({ watch }) => watch !== false);
      const key = needs && JSON.stringify(this.#planned(slot)?.needs);
      if (key) byNeeds.set(key, [...(byNeeds.get(key) ?? []), slot]);
      else Object.assign(slot, { adopted: finding.policy, unreadable: undefined });
    }
    for (const [title, stamp] of stamps) (this.slots.get(title)?.stamps ?? this.#spentStamps).push(stamp);
    const held = byNeeds.size > 0 ? this.options.plans().hold() : undefined;
    for (const slots of byNeeds.values()) this.#adoptWithData(slots, held).catch(this.#report);
    this.#changed();
  }

  /** Data that cannot be had is no reason to wait: the policy then fails as its mode and `failurePolicy` say. */
  async #adoptWithData(slots: readonly Slot[], held: Promise<void> | undefined): Promise<void> {
    const waiting = slots.map((slot) => ({ slot, finding: slot.finding }));
    const needs = this.#planned(slots[0] as Slot)?.needs ?? [];
    await held;
    const unreadable = (await this.options.plans().faultsOf(needs)).join("; ") || undefined;
    for (const { slot, finding } of waiting)
      if (slot.finding === finding) Object.assign(slot, { adopted: finding.policy, unreadable });
    this.#changed();
  }

  #changed(): void {
    this.#events.emit("news");
    this.#enact().catch((error: unknown) => {
      this.#report(error);
      setTimeout(() => this.#changed(), RETRY_MS).unref();
    });
  }

  /** Resolves once a plan is in force that has all that is adopted now. */
  #enact(): Promise<void> {
    if (this.#nextPlan) return this.#nextPlan;
    const next = (this.#nextPlan = this.#rested.then(() => this.#refresh()));
    const began = this.#rested.then(nowMs);
    const rest = async () => pause(Math.min(Math.max(REST_MS, nowMs() - (await began)), RETRY_MS / 2));
    this.#rested = next.then(rest, rest);
    return next;
  }

  async #refresh(): Promise<void> {
    this.#nextPlan = undefined;
    const slots = [...this.slots.values()].filter((it) => !it.isWaiting && (!it.version || it.stamps.length > 0));
    const covered = slots.map((slot) => ({ slot, finding: slot.finding, stamps: [...slot.stamps] }));
    const spent = [...this.#spentStamps];
    const version = await this.options.plans().refresh();
    this.refreshes++;
    for (const { slot, finding, stamps } of covered) {
      if (slot.finding === finding) slot.version ??= version;
      slot.stamps.splice(0, stamps.length);
      for (const stamp of stamps) this.stamps.add(stamp);
    }
    for (const stamp of this.#spentStamps.splice(0, spent.length)) this.stamps.add(stamp);
  }
}
