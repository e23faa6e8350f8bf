// One version of one policy at work, on a queue of its own, so that no other policy waits for its backlog.
import { messageOf } from "../../base/errors.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { GeneratingPolicy } from "../../policies/kyverno/generating.ts";
import type { MutatingPolicy } from "../../policies/kyverno/mutating.ts";
import { requestFor } from "../../policies/kyverno/objects.ts";
import type { Acts } from "../../sdk/plugin.ts";
import type { Operation } from "../../sdk/request.ts";
import { JobQueue } from "../jobs/job-queue.ts";
import type { Secrecy, Standing } from "../jobs/job.ts";
import { versionFor } from "../jobs/served-kinds.ts";
import { keyOf } from "../wakes.ts";
import { Agenda, BEGINNING, triggerKeyOf, type Cause } from "./agenda.ts";
import { Changer } from "./changer.ts";
import { turnTo, type Bench, type Craft } from "./craft.ts";
import { Generator } from "./generator.ts";
import type { Subscription, Trigger } from "./triggers.ts";

const OPERATIONS = ["CREATE", "UPDATE", "DELETE"] as const;
const MAX_TENANT_KINDS = 16;

interface Watched extends Subscription {
  /** In the version that the policy wants. */
  readonly kind: ServedKind;
  readonly preferred: ServedKind;
}

function obstacleTo(policy: GeneratingPolicy | MutatingPolicy, kinds: readonly ServedKind[]): string | undefined {
  if (policy.readsRequester) return "it reads request.userInfo, and a stored object does not tell who sent it";
  const isTooWide = policy.reach.home !== undefined && kinds.length > MAX_TENANT_KINDS;
  return isTooWide ? `a namespaced policy may be triggered by at most ${MAX_TENANT_KINDS} kinds` : undefined;
}

export class Actor {
  readonly bench: Bench;
  readonly #acts: Acts;
  readonly #craft: Craft;
  readonly #agenda: Agenda;
  readonly #queue: JobQueue;
  readonly #takesEvents: boolean;
  /** By group and kind. */
  readonly #watched = new Map<string, Watched>();
  #trouble: string | undefined;

  constructor(
    private readonly policy: GeneratingPolicy | MutatingPolicy,
    given: Omit<Bench, "wake">,
  ) {
    const { site, link, entry } = given;
    const queue = (this.#queue = new JobQueue(site, link.name, 2, (key) => this.#work(key)));
    const bench = (this.bench = { ...given, wake: (key: string) => queue.add(key) });
    const isGenerating = policy instanceof GeneratingPolicy;
    this.#craft = isGenerating ? new Generator(policy, bench) : new Changer(policy, bench);
    const { keepsInStep, begin } = this.#craft;
    this.#acts = link.acts as Acts;
    this.#takesEvents = !isGenerating || (policy.spec.evaluation?.admission?.enabled ?? true);
    const takesExisting = isGenerating ? (policy.spec.evaluation?.generateExisting?.enabled ?? false) : !begin;
    const takes = (kind: ServedKind, operation: Operation) => this.#takesEvents && this.#matches(kind, operation);
    const wake = (key: string, isEvent: boolean) => (isEvent ? queue.add(key) : queue.addRoutine(key));
    this.#agenda = new Agenda(entry, { keepsInStep, takesExisting, takes }, wake);
  }

  get standing(): Standing {
    const { link, entry, made } = this.bench;
    const watches = [...[...this.#watched.values()].map((it) => it.followed), ...entry.made.map((it) => made.of(it))];
    const trouble = this.#trouble ?? watches.find((it) => it.trouble)?.trouble ?? this.#queue.trouble;
    return { name: link.name, depth: this.#queue.depth, trouble };
  }

  /** Call it whenever the cluster's kinds may have changed. */
  arrange(): void {
    const { served, entry } = this.bench;
    const kinds = served.all.filter((kind) => versionFor(kind, this.#acts.triggers, OPERATIONS));
    const obstacle = obstacleTo(this.policy, kinds);
    this.#trouble = obstacle ?? served.trouble;
    if (obstacle) return;
    for (const kind of kinds) {
      const old = this.#watched.get(groupKind(kind));
      if (old?.preferred.apiVersion === kind.apiVersion) continue;
      this.#watch(kind);
      old?.end();
    }
    const isKnown = (this.#acts.changes ?? []).every(({ apiGroups }) => apiGroups.every((it) => served.knows(it)));
    if (this.#craft.begin && isKnown && !entry.done[BEGINNING] && !this.#agenda.causes.has(BEGINNING))
      this.#agenda.add(BEGINNING, { operation: "CREATE", isEvent: false });
  }

  /** Something that the policy made for this trigger is there, has changed or is gone. */
  check(key: string): void {
    if (this.#craft.keepsInStep) this.#queue.add(key);
  }

  note(): void {
    this.#agenda.note();
  }

  /** Call it once the site's signal has aborted. */
  close(): Promise<void> {
    for (const watched of this.#watched.values()) watched.end();
    return this.#queue.close();
  }

  #matches(kind: ServedKind, operation: Operation): boolean {
    return versionFor(kind, this.#acts.triggers, [operation]) !== undefined;
  }

  #watch(preferred: ServedKind): void {
    const { made, link, entry } = this.bench;
    const kind = { ...preferred, apiVersion: versionFor(preferred, this.#acts.triggers, OPERATIONS) as string };
    const isWhole = this.#matches(kind, "DELETE") || (this.policy.readsOldObject && this.#matches(kind, "UPDATE"));
    let hasStarted = false;
    const onReady = () => {
      if (hasStarted) return;
      hasStarted = true;
      this.#agenda.start(kind, watched.followed.objects);
      for (const key of made.triggersOf(link.name, entry.made))
        if (key.startsWith(triggerKeyOf(kind, ""))) this.check(key);
    };
    const onChange = (place: string, now?: Trigger, before?: Trigger) => {
      this.#agenda.hear(kind, place, now, before);
      if (this.#isInStep(kind, place, now)) this.check(triggerKeyOf(kind, place));
    };
    const part = { ...kind, namespace: this.policy.reach.home };
    const watched = { kind, preferred, ...this.bench.triggers.subscribe(part, isWhole, { onChange, onReady }) };
    this.#watched.set(groupKind(kind), watched);
    if (watched.followed.isReady) onReady();
  }

  /** Whether the policy answers for the trigger from now on. One that is gone may leave something to remove. */
  #isInStep(kind: ServedKind, place: string, trigger: Trigger | undefined): boolean {
    const { made, link, entry } = this.bench;
    if (!this.#craft.keepsInStep) return false;
    if (!trigger || this.#agenda.missed(kind, trigger)) return true;
    return made.madeFor(link.name, triggerKeyOf(kind, place), entry.made).length > 0;
  }

  #work(key: string): Promise<void> {
    return this.bench.guarding(async (secrecy) => {
      try {
        const causes = [...(this.#agenda.causes.get(key) ?? [])];
        for (const [at, cause] of causes.entries()) {
          // What follows may be the mending of what makes this fail.
          const isOvertaken = at < causes.length - 1 && causes[at + 1]?.operation === cause.operation;
          await this.#deal(key, cause, secrecy).catch(
            (error: unknown) => isOvertaken || Promise.reject(error as Error),
          );
          this.bench.site.signal.throwIfAborted();
          this.#agenda.finish(key, cause);
        }
        const hasLooked = causes.length > 0 && causes.at(-1)?.operation !== "DELETE";
        if (this.#craft.keepsInStep && !hasLooked) await this.#deal(key, undefined, secrecy);
      } catch (error) {
        const { name, code } = error as { name?: string; code?: number };
        throw Object.assign(new Error(secrecy.conceal(messageOf(error))), { name, code });
      }
    });
  }

  async #deal(key: string, cause: Cause | undefined, secrecy: Secrecy): Promise<void> {
    const { site, entry } = this.bench;
    const { finished = new Set<string>(), isEvent = false } = cause ?? {};
    if (key === BEGINNING) {
      await this.#craft.begin?.(finished, secrecy);
      if (!site.signal.aborted) entry.done = { ...entry.done, [BEGINNING]: entry.since };
      return;
    }
    const { kind, followed } = this.#watched.get(key.slice(0, key.indexOf(" "))) ?? {};
    // A kind that the policy no longer names keeps what was made for it, until the policy goes.
    if (!kind || !followed?.isReady) return cause && Promise.reject(new Error(followed?.trouble));
    const { name, namespace } = keyOf(key.slice(key.indexOf(" ") + 1));
    const object = cause?.operation === "DELETE" ? cause.oldObject : await this.#read(kind, name, namespace);
    if (!object) return this.#craft.gone?.(key);
    if (object.metadata.deletionTimestamp && cause?.operation !== "DELETE") return;
    for (const version of [object, cause?.oldObject]) secrecy.note(version);
    // To be kept in step is to be asked in each way that the trigger could have come.
    const others = this.#craft.keepsInStep && cause?.operation !== "DELETE" ? (["CREATE", "UPDATE"] as const) : [];
    const requests = [...new Set([...(cause ? [cause.operation] : []), ...others])]
      .filter((operation) => this.#matches(kind, operation) || operation === cause?.operation)
      .map((operation) => {
        const request = requestFor(object, kind, operation as (typeof OPERATIONS)[number]);
        return operation === "UPDATE" ? { ...request, oldObject: cause?.oldObject ?? object } : request;
      });
    await this.#craft.act({ key, kind, requests, isEvent, finished, secrecy });
  }

  async #read(kind: ServedKind, name: string, namespace?: string): Promise<StoredObject | undefined> {
    await turnTo("read", this.bench);
    return this.bench.site.source.get(kind, name, namespace);
  }
}
