// Lets many CEL policies stand behind few webhooks, since each webhook that matches costs a write another call.
import { termsOf } from "../kube/selector-cells.ts";
import type { LabelSelector } from "../kube/selectors.ts";
import type { HookSettings, Rule } from "../sdk/plugin.ts";
import type { Phase } from "../sdk/request.ts";
import { covers, coversResource } from "../sdk/rule-matching.ts";
import { SELECTORS, type Policy } from "./policy.ts";

/** Up to this many different selectors get a webhook each, among rules that are otherwise called alike. */
const MAX_SELECTING = 8;

interface Member {
  readonly owner: Policy;
  readonly rule: Rule;
}

/** Equal for two that can share a webhook. */
type KeyOf = (member: Member) => string;

/** The rules of one policy that are called alike. They move together, or a request might meet the policy twice. */
interface Unit extends Member {
  readonly rules: Rule[];
  /** What its webhook has in place of its own settings. */
  changes: HookSettings;
}

const UNSELECTED: HookSettings = { namespaceSelector: undefined, objectSelector: undefined };
const WIDER: readonly HookSettings[] = [
  { ...UNSELECTED, failurePolicy: "Fail" },
  { failurePolicy: "Fail" },
  UNSELECTED,
];

function groupsBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

const trafficIn = ({ apiGroups, apiVersions, resources }: Rule) =>
  apiGroups.flatMap((group) => apiVersions.flatMap((version) => resources.map((it) => `${group} ${version} ${it}`)));

/** The requests that a webhook gets anyway. */
class Traffic {
  readonly #rules = new Map<string, Map<string, Rule>>();

  add(rule: Rule): void {
    for (const key of trafficIn(rule)) {
      const alike = this.#rules.get(key) ?? new Map<string, Rule>();
      this.#rules.set(key, alike.set(`${rule.scope} ${rule.operations.join()}`, rule));
    }
  }

  has(rule: Rule): boolean {
    return trafficIn(rule).every((key) => {
      const [group, version, resource = ""] = key.split(" ");
      const [parent = "", child = ""] = resource.split("/");
      const patterns = [resource, "*", "*/*", `${parent}/*`].filter((it) => coversResource(it, parent, child));
      const keys = trafficIn({
        ...rule,
        apiGroups: [group ?? "", "*"],
        apiVersions: [version ?? "", "*"],
        resources: patterns,
      });
      const hosts = keys
        .flatMap((it) => [...(this.#rules.get(it)?.values() ?? [])])
        .filter(({ scope = "*" }) => covers([scope], rule.scope ?? "*"));
      return rule.operations.every((operation) => hosts.some(({ operations }) => covers(operations, operation)));
    });
  }
}

/** Selects all that any of these does: their common terms, and for a label that each demands, any of their values. */
function anyOf(selectors: readonly (LabelSelector | undefined)[]): LabelSelector | undefined {
  const all = selectors.map((it) => termsOf(it));
  const matchExpressions = (all[0] ?? []).flatMap((term) => {
    const isAlike = (other: typeof term) =>
      other.key === term.key &&
      other.operator === term.operator &&
      (term.operator === "In" || other.values?.join() === term.values?.join());
    const alike = all.map((terms) => terms.find(isAlike));
    if (alike.includes(undefined)) return [];
    return term.operator === "In"
      ? { ...term, values: [...new Set(alike.flatMap((it) => it?.values ?? []))].sort() }
      : term;
  });
  return matchExpressions.length > 0 ? { matchExpressions } : undefined;
}

const selectorsOf = ({ rule, changes }: Unit) => SELECTORS.map((key) => ({ ...rule, ...changes })[key]);

const labelsOf = (unit: Unit) =>
  JSON.stringify(selectorsOf(unit).map((it) => termsOf(it).map(({ key, operator }) => [key, operator])));

/** Mutators keep their order, so each change of selectors among them takes another webhook. */
function webhooksFor(units: readonly Unit[], phase: Phase): number {
  const texts = units.map((unit) => JSON.stringify(selectorsOf(unit)));
  return phase === "mutate" ? texts.filter((text, at) => text !== texts[at - 1]).length : new Set(texts).size;
}

/** First those that test the same labels are joined, and if that is not enough, all. */
function joinSelectors(units: readonly Unit[], phase: Phase): void {
  const selecting = units.filter((unit) => selectorsOf(unit).some(Boolean));
  for (const groups of [groupsBy(selecting, labelsOf), [units]]) {
    if (webhooksFor(phase === "mutate" ? units : selecting, phase) <= MAX_SELECTING) return;
    for (const group of groups) {
      const [objectSelector, namespaceSelector] = SELECTORS.map((_, at) =>
        anyOf(group.map((it) => selectorsOf(it)[at])),
      );
      for (const unit of group) unit.changes = { ...unit.changes, objectSelector, namespaceSelector };
    }
  }
}

/** For each rule that stands behind another webhook than its own, the settings in which that differs. */
export function sharedSettings(members: readonly Member[], phase: Phase, callingKey: KeyOf): Map<Rule, HookSettings> {
  if (!members.some(({ rule }) => rule.sharesWebhook)) return new Map();
  const keyOf = ({ owner, rule }: Member, changes?: HookSettings) =>
    callingKey({ owner, rule: { ...rule, ...changes } });
  const traffic = new Map<string, Traffic>();
  const units: Unit[] = [];
  for (const own of groupsBy(members, ({ owner }) => owner)) {
    for (const alike of groupsBy(own, keyOf)) {
      const [first, rules] = [alike[0] as Member, alike.map(({ rule }) => rule)];
      const held = traffic.get(keyOf(first)) ?? new Traffic();
      traffic.set(keyOf(first), held);
      for (const rule of rules) held.add(rule);
      if (first.rule.sharesWebhook) units.push({ ...first, rules, changes: {} });
    }
  }
  // A request that calls a webhook anyway loses nothing if this policy is there too, even while Sluice is down.
  for (const unit of units) {
    const own = keyOf(unit);
    const fits = (key: string) => key !== own && unit.rules.every((rule) => traffic.get(key)?.has(rule));
    unit.changes = WIDER.find((changes) => fits(keyOf(unit, changes))) ?? {};
  }
  for (const alike of groupsBy(units, (unit) => keyOf(unit, { ...unit.changes, ...UNSELECTED })))
    joinSelectors(alike, phase);
  return new Map(units.flatMap(({ rules, changes }) => rules.map((rule) => [rule, changes])));
}
