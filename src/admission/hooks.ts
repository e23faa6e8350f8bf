import { createHash } from "node:crypto";
import { equalJson } from "../kube/json.ts";
import type { Rule } from "../sdk/plugin.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import { callingOf, trafficOf, type Calling, type OwnedRule } from "./calling.ts";
import { gatherRules } from "./gathering.ts";
import { rulesOfPhase, type Policy } from "./policy.ts";
import { rulesOverlap } from "./rules.ts";
import { judgesNewPods, variantsOf } from "./variants.ts";

export type { OwnedRule };

interface Hook extends Calling {
  readonly phase: Phase;
  /** Stable while it is called in the same way, and a DNS label. */
  readonly id: string;
  /** The route that runs its rules. */
  readonly path: string;
}

/** One webhook of a configuration: the rules of one phase that the API server calls in the same way. */
export interface HookPlan extends Hook {
  readonly rules: readonly Pick<Rule, "apiGroups" | "apiVersions" | "resources" | "operations" | "scope">[];
  /** The names of those behind it. */
  readonly policies: readonly string[];
  /** Some plugin behind it writes to the cluster, or may refuse a pod, which makes an Event. */
  readonly writes: boolean;
  /** The newest among its policy objects. */
  readonly stamp?: string;
}

export interface HookGroup<P extends Policy = Policy> extends Hook {
  readonly members: readonly OwnedRule<P>[];
}

const rulesByPhase = new WeakMap<Policy, Record<Phase, OwnedRule<Policy>[]>>();

function rulesOf<P extends Policy>(policy: P, phase: Phase): OwnedRule<P>[] {
  const find = (it: Phase) =>
    variantsOf(policy).flatMap((owner) => rulesOfPhase(owner, it).map((rule) => ({ owner, rule })));
  const rules = rulesByPhase.get(policy) ?? { mutate: find("mutate"), validate: find("validate") };
  rulesByPhase.set(policy, rules);
  return rules[phase] as OwnedRule<P>[];
}

/** Those of enforcing policies come first, so that no trial stands between a request and its verdict. */
export function ownedRules<P extends Policy>(policies: readonly P[], phase: Phase): OwnedRule<P>[] {
  return policies
    .flatMap((policy) => rulesOf(policy, phase))
    .sort((left, right) => Number(left.owner.mode !== "enforce") - Number(right.owner.mode !== "enforce"));
}

const PLAIN = JSON.stringify({ settings: {}, isTrial: false, exemptions: [] } satisfies Calling);

const grouped = { mutate: new WeakMap<object, HookGroup[]>(), validate: new WeakMap<object, HookGroup[]>() };

/** Sorts a phase's rules into webhooks, once for each list of policies. */
export function groupHooks<P extends Policy>(policies: readonly P[], phase: Phase): HookGroup<P>[] {
  const counts = new Map<string, number>();
  const groups =
    grouped[phase].get(policies) ??
    gatherRules(ownedRules(policies, phase), phase).map(({ calling, key, members }) => {
      const repeats = counts.get(key) ?? 0;
      counts.set(key, repeats + 1);
      const digest = createHash("sha256").update(`${key}${repeats}`).digest("hex").slice(0, 10);
      const id = key === PLAIN && repeats === 0 ? "default" : `${calling.objects ? "o" : "h"}${digest}`;
      return { ...calling, phase, id, path: `/${phase}/${id}`, members };
    });
  grouped[phase].set(policies, groups);
  return groups as HookGroup<P>[];
}

function newestStamp(owners: readonly Policy[]): Pick<HookPlan, "stamp"> {
  const editions = owners.flatMap(({ edition }) => edition ?? []);
  const newest = editions.reduce((left, right) => (right.turn > (left?.turn ?? 0) ? right : left), editions[0]);
  return newest ? { stamp: newest.stamp } : {};
}

/** The webhooks to register. `narrowed` has, by policy, the rules that one wants now in place of those it declares. */
export function planHooks(
  policies: readonly Policy[],
  narrowed: ReadonlyMap<string, readonly Rule[]> = new Map(),
): HookPlan[] {
  const narrowedVariants = policies.flatMap((policy) => {
    const rules = narrowed.get(policy.name);
    return rules ? variantsOf({ ...policy, rules }) : [];
  });
  const plan = ({ members, ...hook }: HookGroup): HookPlan => {
    const owners = [...new Set(members.map(({ owner }) => owner))];
    const narrowedRules = (owner: Policy) =>
      narrowedVariants
        .filter(({ name, mode, variant }) => name === owner.name && mode === owner.mode && variant === owner.variant)
        .flatMap((it) => rulesOfPhase(it, hook.phase))
        .filter(
          (rule) =>
            equalJson(callingOf({ owner, rule }, hook.phase).settings, hook.settings) &&
            members.some((member) => member.owner === owner && rulesOverlap(member.rule, rule)),
        );
    const rules = [
      ...members.flatMap(({ owner, rule }) => (narrowed.has(owner.name) ? [] : [rule])),
      ...owners.flatMap(narrowedRules),
    ].map(trafficOf);
    return {
      ...hook,
      rules: [...new Map(rules.map((rule) => [JSON.stringify(rule), rule])).values()],
      policies: owners.map(({ name }) => name),
      ...newestStamp(owners),
      writes: !hook.isTrial && members.some(({ owner, rule }) => owner.writes.length > 0 || judgesNewPods(rule)),
    };
  };
  return PHASES.flatMap((phase) => groupHooks(policies, phase).map(plan)).filter(({ rules }) => rules.length > 0);
}
