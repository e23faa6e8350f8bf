// A MutatingPolicy with `mutateExisting` at work: from a trigger to its changes of stored objects.
import { equalJson } from "../../kube/json.ts";
import { groupOf, type ServedKind, type StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import type { MutatingPolicy } from "../../policies/kyverno/mutating.ts";
import { requestFor } from "../../policies/kyverno/objects.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { failureLog } from "../failure-log.ts";
import type { Secrecy } from "../jobs/job.ts";
import { versionFor } from "../jobs/served-kinds.ts";
import { Brake, MAX_DEPTH, surroundingsOf, titleOf, turnTo, type Bench, type Craft, type Occasion } from "./craft.ts";
import { objectKeyOf } from "./origin.ts";

const BRAKE_MS = 10 * 60_000;

interface Errand extends Pick<Occasion, "finished" | "secrecy"> {
  readonly trigger?: AdmissionRequest;
  readonly lineage: readonly string[];
}

type Targets = AsyncIterable<[ServedKind, StoredObject]>;

const versionKeyOf = (object: StoredObject) => `${objectKeyOf(object)} ${object.metadata.resourceVersion}`;

export class Changer implements Craft {
  readonly keepsInStep = false;
  readonly begin: Craft["begin"];
  readonly #brake = new Brake(BRAKE_MS);
  readonly #logRefusal: ReturnType<typeof failureLog>;

  constructor(
    private readonly policy: MutatingPolicy,
    private readonly bench: Bench,
  ) {
    this.#logRefusal = failureLog(
      bench.site.log.child({ plugin: bench.link.name }),
      "a stored object is left as it is",
    );
    const begin = (finished: Set<string>, secrecy: Secrecy) =>
      this.#changeAll(this.#byRules(), { finished, secrecy, lineage: [] });
    this.begin = policy.hasOwnTargets && !policy.needsTrigger ? begin : undefined;
  }

  async act({ kind, requests: [request], isEvent, finished, secrecy }: Occasion): Promise<void> {
    const { policy, bench } = this;
    const object = (request?.object ?? request?.oldObject) as StoredObject | undefined;
    if (!request || !object) return;
    const lineage = bench.changes.get(versionKeyOf(object)) ?? [];
    if (lineage.includes(bench.link.name) || lineage.length >= MAX_DEPTH) return;
    if (!policy.hasOwnTargets) {
      // Whatever answers one such change would set off the next.
      const isEndless = policy.isVolatile && isEvent && request.operation === "UPDATE";
      return isEndless || !request.object ? undefined : this.#change(kind, object, { finished, secrecy, lineage });
    }
    const surroundings = surroundingsOf(bench);
    if (!(await bench.gate(request)) || !(await policy.matches(request, surroundings))) return;
    const { result, message, targets } = await bench.paces.evaluating.metered(() =>
      policy.trigger(request, surroundings),
    );
    if (result === "error") throw new Error(message);
    if (result !== "pass") return;
    await this.#changeAll(targets ? this.#named(targets) : this.#byRules(), {
      finished,
      secrecy,
      lineage,
      trigger: request,
    });
  }

  /** They are read anew: an expression can make one up, or have it from a snapshot that is behind. */
  async *#named(targets: readonly StoredObject[]): Targets {
    const { link, site } = this.bench;
    for (const target of targets) {
      const { apiVersion = "", metadata } = target;
      const all = await link.scope.cached(`served ${groupOf(apiVersion)}`, 10, () =>
        link.scope.discover(groupOf(apiVersion)),
      );
      const served = all.find((it) => groupKind(it) === groupKind(target));
      if (!served) throw new Error(`the cluster serves no ${target.kind} in ${apiVersion}`);
      const [kind, { home }] = [{ ...served, apiVersion }, this.policy.reach];
      if (home !== undefined && (metadata.namespace !== home || !kind.namespaced)) continue;
      await turnTo("read", this.bench);
      const stored = await site.source.get(kind, metadata.name, metadata.namespace);
      if (stored) yield [kind, stored];
    }
  }

  async *#byRules(): Targets {
    const { served, site } = this.bench;
    const { rules } = this.policy.targetScope;
    const unknown = rules.flatMap(({ apiGroups }) => apiGroups).find((group) => !served.knows(group));
    if (unknown !== undefined) throw new Error(served.trouble ?? "the cluster's kinds are not known yet");
    const parents = rules.map((it) => ({ ...it, resources: it.resources.map((name) => name.split("/")[0] ?? "") }));
    for (const kind of served.all) {
      const apiVersion = versionFor(kind, parents, ["UPDATE"]);
      if (!apiVersion) continue;
      await turnTo("read", this.bench);
      for await (const page of site.source.pages({ ...kind, apiVersion }, { namespace: this.policy.reach.home }))
        for (const target of page) yield [{ ...kind, apiVersion }, target];
    }
  }

  /** A target that fails holds up no other, and those that are finished are not changed again with it. */
  async #changeAll(targets: Targets, errand: Errand): Promise<void> {
    const failures: unknown[] = [];
    for await (const [kind, target] of targets) {
      if (errand.finished.has(objectKeyOf(target))) continue;
      await this.#change(kind, target, errand).catch((error: unknown) => failures.push(error));
      this.bench.site.signal.throwIfAborted();
    }
    if (failures.length > 0) throw failures[0];
  }

  async #change(
    kind: ServedKind,
    target: StoredObject,
    { trigger, lineage, finished, secrecy }: Errand,
  ): Promise<void> {
    const { policy, bench } = this;
    if (target.metadata.deletionTimestamp || !(await bench.gate(requestFor(target, kind, "UPDATE")))) return;
    secrecy.note(target);
    const mutate = (object: StoredObject) =>
      bench.paces.evaluating.metered(() => policy.mutateStored(object, kind, surroundingsOf(bench), trigger));
    const { result, message, subresource, ...found } = await mutate(target);
    if (result === "error") throw new Error(`${titleOf(target)}: ${message}`);
    const object = found.object as StoredObject | undefined;
    if (!object || equalJson(object, target)) return;
    secrecy.note(object);
    const { name, uid, resourceVersion } = target.metadata;
    if (object.metadata.name !== name) throw new Error("a mutation cannot change an object's name");
    if (!policy.hasOwnTargets && !policy.isVolatile && !equalJson((await mutate(object)).object ?? object, object))
      throw new Error(`its change to ${titleOf(target)} adds up, so it would never come to an end`);
    // Dropping the work is what ends a circle that goes through some other controller.
    if (this.#brake.holds(objectKeyOf(target)))
      return this.#logRefusal(`${titleOf(target)} has been changed too often`);
    await turnTo("write", bench);
    const resource = subresource ? `${kind.resource}/${subresource}` : kind.resource;
    const change = {
      verb: "update",
      object: { ...object, metadata: { ...object.metadata, uid, resourceVersion } },
    } as const;
    const stored = (await bench.site.source.write({ ...kind, resource }, change)) as StoredObject;
    finished.add(objectKeyOf(target));
    bench.changes.set(versionKeyOf(stored), [...lineage, bench.link.name]);
  }
}
