// The cluster's policy objects, and what has come of each. Only what a change touches is compiled again.
import { equalJson, isObject } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { FAMILIES, familyOf } from "../../policies/catalogue.ts";
import { titleOf } from "../documents/gather.ts";
import { compileObject, isFault, lackOf, specOf, type Fault } from "./compile.ts";
import { Item } from "./item.ts";
import { EXCEPTION, isAmong, POLICY_KINDS } from "./kinds.ts";
import type { Finding, ObjectPolicy } from "./policy.ts";
import { DEFAULT_SETTINGS, type PolicySettings } from "../../policies/family.ts";
import { crowdedOut, MAX_TENANT_POLICIES, TOO_MANY, TOO_WIDE } from "./tenants.ts";

export interface Changes {
  /** By the object's title. `undefined` for one that is gone. */
  readonly findings: Map<string, Finding | undefined>;
  /** The titles of all that run, in their order. */
  readonly order: readonly string[];
}

const isPolicy = ({ object }: Item) => isAmong(POLICY_KINDS, object);

const byAge = ({ object: { metadata: left } }: Item, { object: { metadata: right } }: Item) =>
  (left.creationTimestamp ?? "").localeCompare(right.creationTimestamp ?? "") || left.name.localeCompare(right.name);

const namesIn = (exception: StoredObject) =>
  [specOf(exception).policyRefs].flat().flatMap((it) => (isObject(it) ? String(it.name) : []));

export class Shelf {
  readonly #items = new Map<string, Item>();
  /** Those that count, with the names that they refer to. */
  readonly #exceptions = new Map<string, { object: StoredObject; names: ReadonlySet<string> }>();
  readonly #told = new Map<string, Finding>();
  #changed = new Set<string>();
  #tenants = new Set<string>();

  constructor(private trust: PolicySettings) {}

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  entrust(trust: PolicySettings): void {
    if (equalJson(trust, this.trust)) return;
    this.trust = trust;
    for (const title of this.#items.keys()) this.#changed.add(title);
  }

  /** False if nothing that matters has changed. */
  put(object: StoredObject): boolean {
    const title = titleOf(object);
    const item = this.#items.get(title);
    if (!item || item.object.metadata.uid !== object.metadata.uid) this.#items.set(title, new Item(object));
    else if (!item.update(object)) return false;
    this.#changed.add(title);
    return true;
  }

  delete(title: string): void {
    const item = this.#items.get(title);
    if (item?.tenant !== undefined) this.#tenants.add(item.tenant);
    if (this.#items.delete(title)) this.#changed.add(title);
  }

  /** Call it once at a time. */
  async settle(): Promise<Changes> {
    const [changed, tenants] = [this.#changed, this.#tenants];
    [this.#changed, this.#tenants] = [new Set(), new Set()];
    const found = new Map<string, Finding | undefined>();
    const excepted = new Set<string>();
    for (const title of changed) {
      const item = this.#items.get(title);
      if (item && isPolicy(item)) continue;
      for (const name of this.#exceptions.get(title)?.names ?? []) excepted.add(name);
      this.#exceptions.delete(title);
      found.set(title, item?.finding({ fault: await this.#examine(item.object) }));
      for (const name of this.#exceptions.get(title)?.names ?? []) excepted.add(name);
    }
    const policies = [...this.#items.values()].filter(isPolicy);
    for (const item of policies.filter((it) => changed.has(it.title) || excepted.has(it.object.metadata.name))) {
      item.forget();
      if (item.tenant === undefined) found.set(item.title, await this.#compile(item));
      else tenants.add(item.tenant);
    }
    for (const tenant of tenants) await this.#fit(policies.filter((it) => it.tenant === tenant).sort(byAge), found);
    const findings = new Map([...found].filter(([title, it]) => !equalJson(it, this.#told.get(title))));
    for (const [title, finding] of findings)
      if (finding) this.#told.set(title, finding);
      else this.#told.delete(title);
    return { findings, order: inOrder(policies.filter(({ title }) => this.#told.get(title)?.policy)) };
  }

  /** Of an exception, or of a kind that Sluice lacks. */
  async #examine(object: StoredObject): Promise<Fault | undefined> {
    if (object.kind !== EXCEPTION) return lackOf(object);
    const result = await compileObject(object, [], this.trust);
    if (isFault(result)) return result;
    this.#exceptions.set(titleOf(object), { object, names: new Set(namesIn(object)) });
    return undefined;
  }

  #compile(item: Item): Promise<Finding> {
    const exceptions = [...this.#exceptions]
      .filter(([, { names }]) => names.has(item.object.metadata.name))
      .sort(([left], [right]) => left.localeCompare(right))
      .map(([, { object }]) => object);
    return item.compile(exceptions, this.trust);
  }

  async #fit(oldestFirst: readonly Item[], found: Map<string, Finding | undefined>): Promise<void> {
    const items = new Map<ObjectPolicy, Item>();
    for (const [at, item] of oldestFirst.entries()) {
      const finding = at < MAX_TENANT_POLICIES ? await this.#compile(item) : item.finding({ fault: TOO_MANY });
      found.set(item.title, finding);
      if (finding.policy) items.set(finding.policy, item);
    }
    const order = inOrder([...items.values()]);
    const placeOf = (policy: ObjectPolicy) => order.indexOf(items.get(policy)?.title ?? "");
    const places = new Map([...items.keys()].map((it) => [it, placeOf(it)]));
    const byPlace = (left: ObjectPolicy, right: ObjectPolicy) => (places.get(left) ?? 0) - (places.get(right) ?? 0);
    for (const policy of crowdedOut([...items.keys()], (some) => some.toSorted(byPlace))) {
      const item = items.get(policy) as Item;
      found.set(item.title, item.finding({ fault: TOO_WIDE }));
    }
  }
}

/** The same on every replica, in whichever order the objects came. */
function inOrder(items: readonly Item[]): string[] {
  const byName = items.toSorted((left, right) => (left.title < right.title ? -1 : 1));
  const titles = new Map(byName.map(({ running, title }) => [running, title]));
  const objects = [...titles.keys()];
  return FAMILIES.flatMap((family) => {
    const own = objects.filter((it) => familyOf(it) === family);
    return family
      .gather(own, [], { all: [], settings: DEFAULT_SETTINGS })
      .policies.map(({ documents: [first] }) => titles.get(first as StoredObject) ?? "");
  });
}
