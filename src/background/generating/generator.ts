// A GeneratingPolicy at work: from a trigger to the objects that it makes, restores and removes.
import type { KindPart } from "../../kube/objects.ts";
import type { Generated, GeneratingPolicy, Made } from "../../policies/kyverno/generating.ts";
import type { Surroundings } from "../../policies/kyverno/host.ts";
import { bareKind } from "../../services/views.ts";
import { clusterWithout } from "../jobs/hiding.ts";
import { keyOf, textOf } from "../wakes.ts";
import { MAX_DEPTH, surroundingsOf, turnTo, type Bench, type Craft, type Occasion } from "./craft.ts";
import type { MadeObject } from "./made-objects.ts";
import { Maker } from "./maker.ts";
import { idOf, objectKeyOf, originOf, withOrigin } from "./origin.ts";
import { Sources } from "./sources.ts";

const MAX_OBJECTS = 500;

const keyOfMade = ({ kind, name, namespace }: MadeObject) => objectKeyOf({ ...kind, metadata: { name, namespace } });

export class Generator implements Craft {
  readonly keepsInStep: boolean;
  readonly #sources: Sources | undefined;
  readonly #maker: Maker;

  constructor(
    private readonly policy: GeneratingPolicy,
    private readonly bench: Bench,
  ) {
    this.keepsInStep = policy.spec.evaluation?.synchronize?.enabled ?? false;
    this.#sources = this.keepsInStep ? new Sources(bench.link, bench.site, bench.paces.polling, bench.wake) : undefined;
    this.#maker = new Maker(bench, this.#sources);
  }

  async act(occasion: Occasion): Promise<void> {
    const { key, requests, secrecy } = occasion;
    const { link, entry, made, gate } = this.bench;
    const [request] = requests;
    const trigger = request?.object ?? request?.oldObject;
    if (!request || !trigger || !(await gate(request))) return;
    const before = made.lineageOf({ ...trigger, metadata: { name: "", ...trigger.metadata } });
    if (before.includes(idOf(link.name)) || before.length >= MAX_DEPTH) return;

    const found = await this.#evaluate(occasion);
    const isKept = this.keepsInStep && request.operation !== "DELETE";
    const existing = isKept ? await this.#maker.existing(key) : [];
    if (found?.result === "error") {
      for (const clone of existing) if (await this.#hasLostSource(clone)) await this.#maker.remove(clone);
      throw new Error(found.message);
    }
    // An exception only keeps the policy away. So does a condition on what changed, when nothing has.
    if (found?.exceptions && !found.made) return;
    if (!found?.made && this.policy.readsOldObject && !occasion.isEvent) return;
    const wanted = found?.made ?? [];
    if (wanted.length > MAX_OBJECTS) throw new Error(`it may make at most ${MAX_OBJECTS} objects for one trigger`);
    const basis = `${entry.basis} ${trigger.metadata.uid}`;
    const settled = this.policy.isVolatile ? existing.filter((it) => it.basis === basis) : [];
    if (wanted.length > 0 && settled.length >= wanted.length) return;

    const lineage = [...before, idOf(link.name)];
    const kept = new Set(settled.map(keyOfMade));
    const failures: unknown[] = [];
    for (const { object, kind, source } of wanted) {
      const id = objectKeyOf(object);
      secrecy.note(object);
      if (kept.has(id) || (!isKept && occasion.finished.has(id))) continue;
      kept.add(id);
      const origin = {
        policy: link.name,
        trigger: isKept ? key : undefined,
        source: source && textOf(source),
        basis,
        lineage,
      };
      await this.#maker.make(key, this.#partOf(kind), withOrigin(object, origin)).then(
        () => occasion.finished.add(id),
        (error: unknown) => failures.push(error),
      );
    }
    if (failures.length > 0) throw failures[0];
    for (const other of existing) if (!kept.has(keyOfMade(other))) await this.#maker.remove(other);
  }

  async gone(key: string): Promise<void> {
    this.#sources?.forget(key);
    if (this.keepsInStep) for (const made of await this.#maker.existing(key)) await this.#maker.remove(made);
  }

  /** `undefined` if it matches none of the requests. */
  async #evaluate({ key, requests }: Occasion): Promise<Generated | undefined> {
    const { link, paces } = this.bench;
    const given = surroundingsOf(this.bench);
    // A policy that could see its own objects could feed on them.
    const others = clusterWithout(given.cluster, (object) => originOf(object)?.policy === link.name);
    this.#sources?.forget(key);
    const surroundings: Surroundings = { ...given, cluster: this.#sources?.recording(key, others) ?? others };
    let found: Generated | undefined;
    for (const request of requests) {
      if (!(await this.policy.matches(request, surroundings))) continue;
      found = await paces.evaluating.metered(() => this.policy.generate(request, surroundings));
      if (found.result !== "skip" || found.exceptions) break;
    }
    return found;
  }

  #partOf(kind: Made["kind"]): KindPart {
    const { home } = this.policy.reach;
    return { ...bareKind(kind), ...(home !== undefined && { namespace: home }) };
  }

  async #hasLostSource({ kind, source }: MadeObject): Promise<boolean> {
    if (source === undefined) return false;
    const { name, namespace } = keyOf(source);
    await turnTo("read", this.bench);
    return (await this.bench.site.source.get(kind, name, namespace)) === undefined;
  }
}
