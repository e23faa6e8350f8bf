import { createHash } from "node:crypto";
import { equalJson } from "../kube/json.ts";
import type { HookSettings, Rule } from "../sdk/plugin.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import { rulesOfPhase, rulesOverlap, type NamedPlugin } from "./rules.ts";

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

/** A rule, and the position in the chain of the plugin that has it. */
export interface OwnedRule {
  readonly owner: number;
  readonly rule: Rule;
}

export interface HookGroup extends Pick<HookPlan, "phase" | "id" | "path" | "settings"> {
  readonly members: readonly OwnedRule[];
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

export function ownedRules(plugins: readonly NamedPlugin[], phase: Phase): OwnedRule[] {
  return plugins.flatMap(({ plugin }, owner) => rulesOfPhase(plugin, phase).map((rule) => ({ owner, rule })));
}

/** Sorts a phase's rules into as few webhooks as their settings allow, in an order that keeps the mutators' own. */
export function groupHooks(plugins: readonly NamedPlugin[], phase: Phase): HookGroup[] {
  const groups: { key: string; settings: HookSettings; members: OwnedRule[] }[] = [];
  for (const member of ownedRules(plugins, phase)) {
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

/** The webhooks to register. `narrowed` gives the rules that a plugin wants now, if they are fewer than it declares. */
export function planHooks(
  plugins: readonly NamedPlugin[],
  narrowed: (owner: number) => readonly Rule[] | undefined = () => undefined,
): HookPlan[] {
  const plan = ({ members, ...group }: HookGroup): HookPlan => {
    const owners = plugins.flatMap(({ plugin }, owner) =>
      members.some((it) => it.owner === owner) ? { plugin, owner } : [],
    );
    const rules = owners.flatMap(({ plugin, owner }) => {
      const now = narrowed(owner);
      if (!now) return members.filter((it) => it.owner === owner).map(({ rule }) => rule);
      return rulesOfPhase(plugin, group.phase, now).filter((rule) =>
        equalJson(settingsOf(rule, group.phase), group.settings),
      );
    });
    const bare = rules.map(({ apiGroups, apiVersions, resources, operations, scope = "*" }) => ({
      apiGroups,
      apiVersions,
      resources,
      operations,
      scope,
    }));
    return {
      ...group,
      rules: bare.filter((rule, at) => bare.findIndex((other) => equalJson(rule, other)) === at),
      writes: owners.some(({ plugin }) => Object.keys(plugin.writes ?? {}).length > 0),
    };
  };
  return PHASES.flatMap((phase) => groupHooks(plugins, phase).map(plan)).filter(({ rules }) => rules.length > 0);
}
