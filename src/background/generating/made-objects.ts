// The objects in the cluster that policies have made.
import type { ClusterSource } from "../../cluster/api.ts";
import { groupOf, type KindPart, type StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { tableName } from "../../snapshot/needs.ts";
import { FollowedKind } from "../jobs/followed-kind.ts";
import { keyOf, textOf } from "../wakes.ts";
import { MADE_BY, originOf, type Origin } from "./origin.ts";

export interface MadeFacts extends Origin {
  readonly resourceVersion: string;
  readonly uid: string | undefined;
}

export interface MadeObject extends MadeFacts {
  readonly kind: KindPart;
  readonly name: string;
  readonly namespace?: string;
}

const SELECTOR = { matchExpressions: [{ key: MADE_BY, operator: "Exists" }] };

/** Their names begin with that of their own owner. */
const OWNERS_OF: Record<string, string> = { "apps/ReplicaSet": "apps/Deployment", "batch/Job": "batch/CronJob" };

function factsOf(object: StoredObject): MadeFacts | undefined {
  const [origin, { resourceVersion = "", uid }] = [originOf(object), object.metadata];
  return origin && { ...origin, resourceVersion, uid };
}

const causeOf = ({ policy, trigger }: Pick<Origin, "policy" | "trigger">) => `${policy} ${trigger}`;

class MadeKind {
  readonly followed: FollowedKind<MadeFacts>;
  /** By policy and trigger. */
  readonly keys = new Map<string, Set<string>>();

  constructor(source: ClusterSource, kind: KindPart, wake: (origin: Origin) => void) {
    const onChange = (key: string, now?: MadeFacts, before?: MadeFacts) => {
      if (before && this.keys.get(causeOf(before))?.delete(key) && this.keys.get(causeOf(before))?.size === 0)
        this.keys.delete(causeOf(before));
      if (now) this.index(key, now);
      for (const origin of [now, before]) if (origin) wake(origin);
    };
    const onReady = () => this.followed.objects.forEach((facts, key) => onChange(key, facts));
    this.followed = new FollowedKind(source, { ...kind, selector: SELECTOR }, { factsOf, onChange, onReady });
  }

  index(key: string, origin: Origin): void {
    this.keys.set(causeOf(origin), (this.keys.get(causeOf(origin)) ?? new Set<string>()).add(key));
  }
}

export class MadeObjects {
  readonly #kinds = new Map<string, MadeKind>();

  /** `wake` hears of each object at first, and then of each change. */
  constructor(
    private readonly source: ClusterSource,
    private readonly wake: (origin: Origin) => void,
  ) {}

  /** From now on it follows these, and no others. */
  follow(kinds: readonly KindPart[]): void {
    const wanted = new Set(kinds.map(tableName));
    for (const [id, { followed }] of this.#kinds) {
      if (wanted.has(id)) continue;
      followed.close();
      this.#kinds.delete(id);
    }
    for (const kind of kinds) this.of(kind);
  }

  of(kind: KindPart): FollowedKind<MadeFacts> {
    const made = this.#kinds.get(tableName(kind)) ?? new MadeKind(this.source, kind, this.wake);
    this.#kinds.set(tableName(kind), made);
    return made.followed;
  }

  /** For the answer to a write. */
  note(kind: KindPart, object: StoredObject): void {
    const origin = originOf(object);
    this.of(kind).note(object);
    if (origin) this.#kinds.get(tableName(kind))?.index(textOf(object.metadata), origin);
  }

  /** The keys of all the triggers for which the policy has made something. */
  triggersOf(policy: string, kinds: readonly KindPart[]): Set<string> {
    const all = kinds.flatMap((kind) => [...this.of(kind).objects.values()]);
    return new Set(all.flatMap((it) => (it.policy === policy ? (it.trigger ?? []) : [])));
  }

  madeFor(policy: string, trigger: string, kinds: readonly KindPart[]): MadeObject[] {
    const cause = causeOf({ policy, trigger });
    return kinds.flatMap((kind) =>
      [...(this.#kinds.get(tableName(kind))?.keys.get(cause) ?? [])].flatMap((key) => {
        const facts = this.of(kind).objects.get(key);
        return facts && causeOf(facts) === cause ? { ...facts, kind, ...keyOf(key) } : [];
      }),
    );
  }

  /** The policies that led to the object, also through a controller that made it for a generated one. */
  lineageOf(object: StoredObject): readonly string[] {
    const { namespace, ownerReferences = [] } = object.metadata;
    const isMadeKind = [...this.#kinds.values()].some(({ followed }) => groupKind(followed.kind) === groupKind(object));
    const owners = ownerReferences.flatMap(({ apiVersion, kind, name }) => {
      const id = `${groupOf(apiVersion)}/${kind}`;
      const above = OWNERS_OF[id] && this.#find(OWNERS_OF[id], name.replace(/-[^-]+$/, ""), namespace);
      return this.#find(id, name, namespace) ?? this.#find(id, name) ?? (above || []);
    });
    const origin = (isMadeKind ? originOf(object) : undefined) ?? owners[0];
    // Anyone may work in a generated namespace, so that only counts towards the depth.
    return origin?.lineage ?? this.#find("/Namespace", namespace ?? "")?.lineage.map(() => "") ?? [];
  }

  #find(id: string, name: string, namespace?: string): Origin | undefined {
    const alike = [...this.#kinds.values()].filter(({ followed }) => groupKind(followed.kind) === id);
    return alike.map(({ followed }) => followed.objects.get(textOf({ name, namespace }))).find(Boolean);
  }
}
