import { createHash } from "node:crypto";
import { equalJson } from "../kube/json.ts";
import type { HookSettings, Rule } from "../sdk/plugin.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import type { Exemption } from "./exemptions.ts";
import { rulesOfPhase, type Policy } from "./policy.ts";
import { rulesOverlap } from "./rules.ts";
import { sharedSettings } from "./sharing.ts";
import { judgesNewPods, variantsOf } from "./variants.ts";
import { clashInVersions } from "./versions.ts";

/** A write waits for a trial too, and gains nothing by it. */
const TRIAL_TIMEOUT_SECONDS = 3;

/** How the API server calls the rules of one webhook. */
interface Calling {
  readonly settings: HookSettings;
  /** Its policies are in `warn` or `audit` mode. */
  readonly isTrial: boolean;
  /** Those that all of its policies have, and that must hold while Sluice is down. */
  readonly exemptions: readonly Omit<Exemption, "reason">[];
}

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
}

export interface OwnedRule<P extends Policy> {
  readonly owner: P;
  readonly rule: Rule;
  /** Its webhook has other selectors than the rule. */
  readonly isWidened?: boolean;
}

export interface HookGroup<P extends Policy = Policy> extends Hook {
  readonly members: readonly OwnedRule<P>[];
}

/** Spelled one way, with defaults left out, so that equal callings give equal JSON. */
function callingOf({ owner, rule }: OwnedRule<Policy>, phase: Phase): Calling {
  const unless = <T>(value: T | undefined, standard: T) => (equalJson(value, standard) ? undefined : value);
  const isTrial = owner.mode !== "enforce";
  const failurePolicy = isTrial ? "Ignore" : unless(rule.failurePolicy, "Fail");
  const reinvocationPolicy = isTrial ? "Never" : unless(rule.reinvocationPolicy, "IfNeeded");
  const settings: HookSettings = {
    failurePolicy,
    timeoutSeconds: unless(rule.timeoutSeconds ?? (isTrial ? TRIAL_TIMEOUT_SECONDS : undefined), 10),
    namespaceSelector: unless(rule.namespaceSelector, {}),
    objectSelector: unless(rule.objectSelector, {}),
    matchConditions: unless(rule.matchConditions, []),
    matchPolicy: unless(rule.matchPolicy, "Equivalent"),
    reinvocationPolicy: phase === "mutate" ? reinvocationPolicy : undefined,
  };
  return {
    settings: Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
    isTrial,
    exemptions: failurePolicy ? [] : owner.exemptions.map(({ reason: _reason, ...conditions }) => conditions),
  };
}

/** Those of enforcing policies come first, so that no trial stands between a request and its verdict. */
export function ownedRules<P extends Policy>(policies: readonly P[], phase: Phase): OwnedRule<P>[] {
  return policies
    .flatMap(variantsOf)
    .sort((left, right) => Number(left.mode !== "enforce") - Number(right.mode !== "enforce"))
    .flatMap((owner) => rulesOfPhase(owner, phase).map((rule) => ({ owner, rule })));
}

interface Gathering<P extends Policy> {
  readonly calling: Calling;
  readonly key: string;
  readonly members: OwnedRule<P>[];
  /** One member for each distinct set of resources, so that many like policies cost no more to place than one. */
  readonly distinct: Map<string, OwnedRule<P>>;
}

const PLAIN = JSON.stringify({ settings: {}, isTrial: false, exemptions: [] } satisfies Calling);

const trafficOf = ({ apiGroups, apiVersions, resources, operations, scope = "*" }: Rule) => ({
  apiGroups,
  apiVersions,
  resources,
  operations,
  scope,
});

/** Sorts a phase's rules into as few webhooks as their settings allow, in an order that keeps the mutators' own. */
export function groupHooks<P extends Policy>(policies: readonly P[], phase: Phase): HookGroup<P>[] {
  const groups: Gathering<P>[] = [];
  const owned = ownedRules(policies, phase);
  const shared = sharedSettings(owned, phase, (it) => JSON.stringify(callingOf(it, phase)));
  for (const own of owned) {
    const changes = shared.get(own.rule);
    const member = changes && "objectSelector" in changes ? { ...own, isWidened: true } : own;
    const calling = callingOf({ ...own, rule: { ...own.rule, ...changes } }, phase);
    const key = JSON.stringify(calling);
    const holds = ({ distinct }: Gathering<P>, test: (rule: Rule, other: Rule) => boolean) =>
      [...distinct.values()].some(({ rule }) => test(rule, member.rule));
    const isOwnAlone = ({ members }: Gathering<P>) => members.every(({ owner }) => owner === member.owner);
    const first = phase === "mutate" ? groups.findLastIndex((group) => holds(group, rulesOverlap)) : 0;
    let group = groups.find(
      (it, at) => at >= first && it.key === key && (isOwnAlone(it) || !holds(it, clashInVersions)),
    );
    if (!group) groups.push((group = { calling, key, members: [], distinct: new Map() }));
    group.members.push(member);
    group.distinct.set(JSON.stringify(trafficOf(member.rule)), member);
  }
  const counts = new Map<string, number>();
  return groups.map(({ calling, key, members }) => {
    const repeats = counts.get(key) ?? 0;
    counts.set(key, repeats + 1);
    const digest = createHash("sha256").update(`${key}${repeats}`).digest("hex").slice(0, 10);
    const id = key === PLAIN && repeats === 0 ? "default" : `h${digest}`;
    return { ...calling, phase, id, path: `/${phase}/${id}`, members };
  });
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
      writes: !hook.isTrial && members.some(({ owner, rule }) => owner.writes.length > 0 || judgesNewPods(rule)),
    };
  };
  return PHASES.flatMap((phase) => groupHooks(policies, phase).map(plan)).filter(({ rules }) => rules.length > 0);
}
