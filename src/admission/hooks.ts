import { createHash } from "node:crypto";
import { equalJson } from "../kube/json.ts";
import type { HookSettings, Rule } from "../sdk/plugin.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import { rulesOfPhase, type Policy } from "./policy.ts";
import { rulesOverlap } from "./rules.ts";

/** One webhook of a configuration: the rules of one phase that the API server calls in the same way. */
export interface HookPlan {
  readonly phase: Phase;
  /** Stable for equal settings, and a DNS label. */
  readonly id: string;
  /** The URL path that runs these rules. */
  readonly path: string;
  readonly settings: HookSettings;
  readonly rules: readonly Pick<Rule, "apiGroups" | "apiVersions" | "resources" | "operations" | "scope">[];
  /** Some plugin behind it writes to the cluster. */
  readonly writes: boolean;
}

export interface OwnedRule<P extends Policy> {
  readonly owner: P;
  readonly rule: Rule;
}

export interface HookGroup<P extends Policy = Policy> extends Pick<HookPlan, "phase" | "id" | "path" | "settings"> {
  readonly members: readonly OwnedRule<P>[];
}

/** Spelled one way, with defaults left out, so that equal settings give equal JSON. */
function settingsOf(rule: Rule, phase: Phase): HookSettings {
  const unless = <T>(value: T | undefined, standard: T) => (equalJson(value, standard) ? undefined : value);
  const settings: HookSettings = {
    failurePolicy: unless(rule.failurePolicy, "Fail"),
    timeoutSeconds: unless(rule.timeoutSeconds, 10),
    namespaceSelector: unless(rule.namespaceSelector, {}),
    objectSelector: unless(rule.objectSelector, {}),
    matchConditions: unless(rule.matchConditions, []),
    matchPolicy: unless(rule.matchPolicy, "Equivalent"),
    reinvocationPolicy: phase === "mutate" ? unless(rule.reinvocationPolicy, "IfNeeded") : undefined,
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

export function ownedRules<P extends Policy>(policies: readonly P[], phase: Phase): OwnedRule<P>[] {
  return policies.flatMap((owner) => rulesOfPhase(owner, phase).map((rule) => ({ owner, rule })));
}

/** Sorts a phase's rules into as few webhooks as their settings allow, in an order that keeps the mutators' own. */
export function groupHooks<P extends Policy>(policies: readonly P[], phase: Phase): HookGroup<P>[] {
  const groups: { key: string; settings: HookSettings; members: OwnedRule<P>[] }[] = [];
  for (const member of ownedRules(policies, phase)) {
    const settings = settingsOf(member.rule, phase);
    const key = JSON.stringify(settings);
    const at = groups.findLastIndex((group) => group.key === key);
    const wouldOvertake =
      phase === "mutate" &&
      groups.slice(at + 1).some(({ members }) => members.some(({ rule }) => rulesOverlap(rule, member.rule)));
    if (at === -1 || wouldOvertake) groups.push({ key, settings, members: [member] });
    else groups[at]?.members.push(member);
  }
  return groups.map(({ key, settings, members }, at) => {
    const repeats = groups.slice(0, at).filter((group) => group.key === key).length;
    const base = key === "{}" ? "default" : `h${createHash("sha256").update(key).digest("hex").slice(0, 10)}`;
    const id = repeats === 0 ? base : `${base}-${repeats + 1}`;
    const wholePhase = groups.length === 1 && !settings.namespaceSelector && !settings.objectSelector;
    return { phase, id, path: wholePhase ? `/${phase}` : `/${phase}/${id}`, settings, members };
  });
}

/** The webhooks to register. `narrowed` has, by policy, the rules that one wants now in place of those it declares. */
export function planHooks(
  policies: readonly Policy[],
  narrowed: ReadonlyMap<string, readonly Rule[]> = new Map(),
): HookPlan[] {
  const plan = ({ members, ...group }: HookGroup): HookPlan => {
    const owners = [...new Set(members.map(({ owner }) => owner))];
    const narrowedRules = (owner: Policy) =>
      rulesOfPhase(owner, group.phase, narrowed.get(owner.name) ?? []).filter((rule) =>
        equalJson(settingsOf(rule, group.phase), group.settings),
      );
    const rules = [
      ...members.flatMap(({ owner, rule }) => (narrowed.has(owner.name) ? [] : [rule])),
      ...owners.flatMap(narrowedRules),
    ].map(({ apiGroups, apiVersions, resources, operations, scope = "*" }) => ({
      apiGroups,
      apiVersions,
      resources,
      operations,
      scope,
    }));
    return {
      ...group,
      rules: [...new Map(rules.map((rule) => [JSON.stringify(rule), rule])).values()],
      writes: owners.some(({ writes }) => writes.length > 0),
    };
  };
  return PHASES.flatMap((phase) => groupHooks(policies, phase).map(plan)).filter(({ rules }) => rules.length > 0);
}
