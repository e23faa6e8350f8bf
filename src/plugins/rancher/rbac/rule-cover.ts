// Kubernetes' escalation test: each single permission of a rule must lie in one held rule.
// A rule stands for the product of its lists, which is never spelled out. The search takes one list at a time, keeps the
// held rules that still apply, and goes on only once for each distinct set of them.
import type { PolicyRule } from "../../../sdk/index.ts";

/** Crafted rules can still force the whole product, so a comparison gives up after this many look-ups. */
const MAX_LOOKUPS = 10_000_000;

/** The name of a permission that holds for every object. */
const ANY_NAME = undefined;

type Field = keyof PolicyRule;
type Value = string | typeof ANY_NAME;
type Axis = readonly [field: Field, values: readonly Value[]];

interface Held extends Record<Field, ReadonlySet<Value>> {
  readonly id: number;
  readonly urlPrefixes: readonly string[];
}

export interface Gap {
  /** One permission that no held rule gives. If `undecided`, the rule at which the comparison gave up. */
  readonly rule: PolicyRule;
  readonly undecided?: true;
}

function gives(held: Held, field: Field, value: Value): boolean {
  const listed = held[field];
  if (field === "resourceNames") return listed.size === 0 || listed.has(value);
  if (listed.has(value) || listed.has("*")) return true;
  if (field === "nonResourceURLs") return held.urlPrefixes.some((prefix) => value?.startsWith(prefix));
  return field === "resources" && value?.includes("/") === true && listed.has(`*${value.slice(value.indexOf("/"))}`);
}

function withoutTrailingStars(url: string): string {
  let end = url.length;
  while (url[end - 1] === "*") end--;
  return url.slice(0, end);
}

/** Many users hold the same stored rules, which are frozen, so each is prepared once for all of them. */
const prepared = new WeakMap<PolicyRule, Held>();
let lastId = 0;

function prepare(rule: PolicyRule): Held {
  const held = prepared.get(rule) ?? {
    id: ++lastId,
    verbs: new Set(rule.verbs),
    apiGroups: new Set(rule.apiGroups),
    resources: new Set(rule.resources),
    resourceNames: new Set(rule.resourceNames),
    nonResourceURLs: new Set(rule.nonResourceURLs),
    urlPrefixes: (rule.nonResourceURLs ?? []).filter((url) => url.endsWith("*")).map(withoutTrailingStars),
  };
  if (Object.isFrozen(rule)) prepared.set(rule, held);
  return held;
}

/** A rule's permissions on resources, and those on URLs. A product with an empty list has none. */
function productsOf(rule: PolicyRule): Axis[][] {
  const axis = (field: Field): Axis => [field, rule[field] ?? []];
  const anyName: Axis = ["resourceNames", [ANY_NAME]];
  return [
    [axis("resources"), axis("apiGroups"), axis("verbs"), rule.resourceNames?.length ? axis("resourceNames") : anyName],
    [axis("nonResourceURLs"), axis("verbs"), anyName],
  ].filter((axes) => axes.every(([, values]) => values.length > 0));
}

const permission = (field: Field, value: Value): PolicyRule => (value === ANY_NAME ? {} : { [field]: [value] });

class Search {
  #lookups = 0;

  get exhausted(): boolean {
    return this.#lookups > MAX_LOOKUPS;
  }

  /** A permission of the product that none of `candidates` gives. Once `exhausted`, any result only means "stop". */
  findGap(candidates: readonly Held[], axes: readonly Axis[], seen = new Set<string>()): PolicyRule | undefined {
    if (candidates.some((held) => this.#givesAll(held, axes))) return undefined;
    const [axis, ...rest] = axes;
    if (!axis) return {};
    const [field, values] = axis;
    for (const value of values) {
      if (this.exhausted) return {};
      const remaining = candidates.filter((held) => this.#gives(held, field, value));
      const key = `${field}:${remaining.map(({ id }) => id).join()}`;
      this.#lookups += 1 + 4 * remaining.length;
      if (seen.has(key)) continue;
      seen.add(key);
      const gap = this.findGap(remaining, rest, seen);
      if (gap) return { ...permission(field, value), ...gap };
    }
    return undefined;
  }

  #givesAll(held: Held, axes: readonly Axis[]): boolean {
    return axes.every(([field, values]) => values.every((value) => this.#gives(held, field, value)));
  }

  #gives(held: Held, field: Field, value: Value): boolean {
    this.#lookups += field === "nonResourceURLs" ? 1 + held.urlPrefixes.length : 1;
    return !this.exhausted && gives(held, field, value);
  }
}

/** Rules that someone holds, prepared once for many comparisons. */
export class RuleCover {
  readonly #held: readonly Held[];

  constructor(held: readonly PolicyRule[]) {
    this.#held = [...new Set(held)].map(prepare);
  }

  /** `undefined` if the held rules give all that `wanted` does. */
  firstGap(wanted: readonly PolicyRule[]): Gap | undefined {
    const search = new Search();
    for (const rule of wanted) {
      for (const axes of productsOf(rule)) {
        const gap = search.findGap(this.#held, axes);
        if (gap) return search.exhausted ? { rule, undecided: true } : { rule: gap };
      }
    }
    return undefined;
  }
}
