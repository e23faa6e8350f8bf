// Generates objects and changes stored ones, for all the policies that do.
import { hash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import { messageOf } from "../../base/errors.ts";
import { pause } from "../../base/retry.ts";
import type { Engine, PlannedLink } from "../../engine/engine.ts";
import { equalJson, stringifyJson } from "../../kube/json.ts";
import { pluralOf } from "../../kube/state-kinds.ts";
import { settingsOf } from "../../plan/difference.ts";
import { GeneratingPolicy } from "../../policies/kyverno/generating.ts";
import type { MutatingPolicy } from "../../policies/kyverno/mutating.ts";
import type { PolicyPlugin } from "../../policies/kyverno/policy.ts";
import type { Guarding, Job, JobSettings, Site, Standing } from "../jobs/job.ts";
import { Pace } from "../jobs/pace.ts";
import { ServedKinds } from "../jobs/served-kinds.ts";
import { Actor } from "./actor.ts";
import type { Workshop } from "./craft.ts";
import { gateOf } from "./gate.ts";
import { Ledger, type Entry } from "./ledger.ts";
import { MadeObjects } from "./made-objects.ts";
import { markAt, type Mark } from "./marks.ts";
import { idOf } from "./origin.ts";
import { isActing } from "./permissions.ts";
import { Retirements } from "./retirements.ts";
import { Triggers } from "./triggers.ts";

const TICK_MS = 1000;

type Acting = GeneratingPolicy | MutatingPolicy;

export class Generating implements Job {
  /** By the policy's name. */
  readonly #actors = new Map<string, { actor: Actor; ending: AbortController }>();
  readonly #workshop: Workshop;
  readonly #retirements: Retirements;
  #engine: Engine | undefined;
  #starts: ReadonlyMap<string, Mark> = new Map();
  #isLoaded = false;
  #trouble: string | undefined;

  constructor(
    private readonly site: Site,
    guarding: Guarding,
  ) {
    const pace = () => new Pace(site.signal);
    this.#workshop = {
      ledger: new Ledger(site),
      served: new ServedKinds(site, () => this.#actors.forEach(({ actor }) => actor.arrange())),
      triggers: new Triggers(site.source),
      made: new MadeObjects(
        site.source,
        ({ policy, trigger }) => trigger && this.#actors.get(policy)?.actor.check(trigger),
      ),
      changes: new LRUCache({ max: 10_000 }),
      guarding,
      paces: { reading: pace(), writing: pace(), polling: pace(), evaluating: pace() },
    };
    this.#retirements = new Retirements(site, this.#workshop);
    void this.#keepLedger();
  }

  follow(engine: Engine, { starts }: JobSettings): void {
    [this.#engine, this.#starts] = [engine, starts];
    if (this.#isLoaded) this.#arrange(engine);
  }

  standings(): Standing[] {
    const names = this.#engine?.links.filter(isActing).map(({ name }) => name) ?? [];
    const all = names.map((name) => this.#actors.get(name)?.actor.standing ?? { name, depth: 0, trouble: undefined });
    return [...all, this.#retirements.standing].map((it) => ({ ...it, trouble: this.#trouble ?? it.trouble }));
  }

  async close(): Promise<void> {
    for (const name of this.#actors.keys()) this.#stop(name)?.();
    this.#workshop.made.follow([]);
    void this.#retirements.close();
    if (this.#isLoaded) await this.#workshop.ledger.save().catch(() => undefined);
  }

  async #keepLedger(): Promise<void> {
    const { ledger } = this.#workshop;
    for (const { signal } = this.site; !signal.aborted; await pause(TICK_MS, signal)) {
      try {
        if (!this.#isLoaded) await ledger.load();
        if (signal.aborted) return;
        this.#isLoaded = true;
        if (this.#engine) this.#arrange(this.#engine);
        for (const { actor } of this.#actors.values()) actor.note();
        await ledger.save();
        this.#trouble = undefined;
      } catch (error) {
        this.#trouble = `cannot keep the record of what is generated: ${messageOf(error)}`;
      }
    }
  }

  #arrange({ links }: Engine): void {
    const { ledger, served, made } = this.#workshop;
    const acting = new Map(links.filter(isActing).map((link) => [link.name, link]));
    const ends = [...this.#actors].flatMap(([name, { actor }]) => {
      const [link, old] = [acting.get(name), actor.bench.link];
      return link === old || (link && equalJson(settingsOf(link), settingsOf(old))) ? [] : this.#stop(name);
    });
    served.want([...acting.values()].flatMap(({ acts }) => [...(acts?.triggers ?? []), ...(acts?.changes ?? [])]));
    for (const link of acting.values()) if (!this.#actors.has(link.name)) this.#start(link);
    // Only now, so that the watches which a policy's next version wants do not start anew.
    for (const end of ends) end?.();

    const present = links.filter(({ acts }) => acts);
    for (const link of present.filter((it) => !isActing(it))) {
      const entry = ledger.entries.get(idOf(link.name));
      if (entry) entry.removes = false;
    }
    this.#retirements.follow(new Set(present.map(({ name }) => idOf(name))));
    made.follow([...this.#actors.values()].flatMap(({ actor }) => actor.bench.entry.made));
  }

  /** Returns what lets go of its watches. */
  #stop(name: string): (() => void) | undefined {
    const running = this.#actors.get(name);
    this.#actors.delete(name);
    running?.ending.abort();
    running?.actor.note();
    return running && (() => void running.actor.close());
  }

  #start(link: PlannedLink): void {
    const policy = (link.plugin as PolicyPlugin).policy as Acting | undefined;
    if (!policy) return;
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const site = { ...this.site, signal: ending.signal };
    const gate = gateOf(link, () => this.#engine as Engine, site.home);
    const actor = new Actor(policy, { ...this.#workshop, site, link, gate, entry: this.#enter(link, policy) });
    this.#actors.set(link.name, { actor, ending });
    actor.arrange();
  }

  #enter({ name, isClusterObject }: PlannedLink, policy: Acting): Entry {
    const { entries } = this.#workshop.ledger;
    const since = this.#starts.get(name) ?? markAt(Date.now());
    const entry = entries.get(idOf(name)) ?? { name, since, made: [], done: {}, owed: {} };
    entries.set(idOf(name), entry);
    const { apiVersion = "", kind = "", metadata } = policy.document;
    const evaluation = policy instanceof GeneratingPolicy ? (policy.spec.evaluation ?? {}) : undefined;
    const basis = hash("sha256", stringifyJson(policy.spec)).slice(0, 12);
    // A new version goes over the stored objects again, if it is one that does.
    if (basis !== entry.basis && (!evaluation || evaluation.generateExisting?.enabled)) entry.done = {};
    const object = { apiVersion, kind, resource: pluralOf(kind), name: metadata.name, namespace: metadata.namespace };
    const removes = evaluation?.synchronize?.enabled && !evaluation.orphanDownstreamOnPolicyDelete?.enabled;
    return Object.assign(entry, { basis, removes, object: isClusterObject ? object : undefined });
  }
}
