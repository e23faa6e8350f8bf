// Tells operators where each policy object stands: in the log and a metric on every replica, in its status on the holder.
import { Gauge, type Registry } from "prom-client";
import type { Logger } from "../../base/log.ts";
import { equalJson } from "../../kube/json.ts";
import { REASONS } from "../../plan/objects/compile.ts";
import { EXCEPTION, FOLLOWED_KINDS } from "../../plan/objects/kinds.ts";
import { listingFor } from "../../plan/objects/settings.ts";
import type { Plan } from "../../plan/plan.ts";
import type { Plans } from "../plans.ts";
import type { Objects } from "./objects.ts";
import type { Standing } from "./protocol.ts";
import { planObject, type Slot } from "./slot.ts";

const LOOK_MS = 200;
const LOOKS_PER_DATA_CHECK = 10;
const STATES = ["Ready", "Unreadable", "Hindered", "Overridden", ...REASONS];

export interface StandingsOptions {
  readonly objects: Objects;
  readonly plans: Plans;
  /** The newest plan that the API server calls for. `undefined` unless this replica holds the Lease. */
  readonly registeredVersion: () => number | undefined;
  /** By name, why a policy cannot do all of its work on stored objects. */
  readonly troubles: () => ReadonlyMap<string, string>;
  readonly registry: Registry;
  readonly log: Logger;
}

function standingOf(slot: Slot, { objects: settings }: Plan, taken: ReadonlySet<string>, trouble?: string): Standing {
  const { policy, fault, generation } = slot.finding;
  const isOverridden = policy && settings && (taken.has(policy.name) || !planObject(policy, settings));
  const standing = (reason: string, message: string) => ({
    reason,
    message,
    generation,
    isInForce: Boolean(policy) && !isOverridden,
  });
  if (isOverridden) return standing("Overridden", "Sluice's config disables it, or has a policy of that name");
  if (fault) return standing(fault.reason, fault.message);
  if (slot.unreadable) return standing("Unreadable", `it fails where it reads the cluster: ${slot.unreadable}`);
  if (trouble) return standing("Hindered", trouble);
  return standing("Ready", "it is in force");
}

export class Standings {
  /** Each for one finding, as a new object may have the standing of the one whose name it takes. */
  readonly #known = new WeakMap<Slot["finding"], { standing: Standing; isShown: boolean }>();
  #seen: unknown[] = [];
  #faults = "";
  #looks = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: StandingsOptions) {
    const count = () =>
      Array.from(options.objects.slots.values(), ({ finding }) => ({
        kind: finding.kind,
        state: this.#known.get(finding)?.standing.reason,
      }));
    new Gauge({
      name: "sluice_policy_objects",
      help: "Policy objects of the cluster: Ready, or why not.",
      labelNames: ["kind", "state"],
      registers: [options.registry],
      collect() {
        this.reset();
        if (!options.objects.thread) return;
        for (const { kind } of FOLLOWED_KINDS) for (const state of STATES) this.set({ kind, state }, 0);
        for (const { kind, state } of count()) if (state) this.inc({ kind, state });
      },
    });
  }

  follow({ objects }: Plan): void {
    if (objects && !this.#timer) this.#timer = setInterval(() => this.#look(), LOOK_MS).unref();
  }

  #look(): void {
    const { objects, plans, registeredVersion, log } = this.options;
    const [plan, registered] = [plans.configured?.plan, registeredVersion()];
    if (!plan?.objects) return;
    if (this.#looks++ % LOOKS_PER_DATA_CHECK === 0) this.#checkData(plan).catch(() => undefined);
    const troubles = this.options.troubles();
    const seen = [objects.refreshes, plan.version, registered, [...troubles]];
    if (equalJson(seen, this.#seen)) return;
    this.#seen = seen;
    const taken = new Set(plan.policies.map(({ name }) => name));
    const changes = new Map<string, Standing | undefined>();
    for (const [title, slot] of objects.slots) {
      const { finding, version } = slot;
      if (version === undefined) continue;
      const [old, standing] = [
        this.#known.get(finding),
        standingOf(slot, plan, taken, troubles.get(finding.policy?.name ?? "")),
      ];
      const { reason, message: cause } = standing;
      const isNew = !equalJson(old?.standing, standing);
      if (isNew && reason !== "Ready") log.warn({ object: title, reason, cause }, "a policy object is not ready");
      // Beside Kyverno, the status is Kyverno's.
      const listed = finding.policy && listingFor(plan.objects.listings, finding.policy.name);
      const isOurs = plan.objects.mode === "enforce" && (listed?.mode ?? "enforce") === "enforce";
      const isShown = isOurs && finding.kind !== EXCEPTION && version <= (registered ?? 0);
      if (!old || isNew || isShown !== old.isShown) changes.set(title, isShown ? standing : undefined);
      this.#known.set(finding, { standing, isShown });
    }
    if (changes.size > 0) objects.thread?.tell((remote) => remote.show(changes));
  }

  /** A right can be granted or withdrawn at any time. */
  async #checkData({ objects: settings }: Plan): Promise<void> {
    const { objects, plans } = this.options;
    const faults = plans.faults().join();
    if (!settings) return;
    // A fault may have come and gone between two looks.
    const due = [...objects.slots.values()].filter((slot) => faults !== this.#faults || slot.unreadable);
    this.#faults = faults;
    const check = async (slot: Slot) => {
      const { adopted } = slot;
      const needs = planObject(adopted, settings)?.needs ?? [];
      const unreadable = needs.length > 0 ? (await plans.faultsOf(needs)).join("; ") : "";
      if (slot.adopted !== adopted || (slot.unreadable ?? "") === unreadable) return;
      slot.unreadable = unreadable || undefined;
      this.#seen = [];
    };
    await Promise.all(due.map(check));
  }
}
