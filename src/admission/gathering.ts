// Sorts rules into as few webhooks as their callings allow. Anyone may add policy objects, and the API server stores a
// configuration only up to a size, so where theirs would need too many, Sluice tests their selectors itself.
import { equalJson } from "../kube/json.ts";
import { termsOf } from "../kube/selector-cells.ts";
import type { Rule } from "../sdk/plugin.ts";
import type { Phase } from "../sdk/request.ts";
import { callingOf, trafficOf, type Calling, type OwnedRule } from "./calling.ts";
import type { Policy } from "./policy.ts";
import { rulesOverlap } from "./rules.ts";
import { sharedSettings } from "./sharing.ts";
import { clashInVersions } from "./versions.ts";

/** Of one phase. Past the first, the API server tests no objectSelector of the cluster's policy objects. */
const [MAX_EXACT, MAX_WEBHOOKS] = [32, 128];
const TENANT_POOLS = 32;
/** Selectors are also recorded in an annotation, and all annotations must fit in 256 KiB. */
const MAX_CALLING_BYTES = 64 * 1024;

type Member = OwnedRule<Policy>;

export interface Gathering<P extends Policy> {
  readonly calling: Calling;
  readonly key: string;
  readonly members: OwnedRule<P>[];
  /** One rule for each distinct set of resources, so that many like policies cost no more to place than one. */
  readonly distinct: Map<string, Rule>;
}

type Placing = (member: Member, phase: Phase) => { calling: Calling; key: string; traffic: string };

/** A member is of one phase, and outlasts the plans that leave its policy as it is. */
function placing(call: typeof callingOf): Placing {
  const known = new WeakMap<Member, ReturnType<Placing>>();
  return (member, phase) => {
    let placed = known.get(member);
    if (placed) return placed;
    const calling = call(member, phase);
    placed = { calling, key: JSON.stringify(calling), traffic: JSON.stringify(trafficOf(member.rule)) };
    known.set(member, placed);
    return placed;
  };
}

const withRule = ({ owner, rule }: Member, changes: Partial<Rule>) => ({ owner, rule: { ...rule, ...changes } });

const exactly = placing(callingOf);

const byNamespaces = placing((member, phase) => ({
  ...callingOf(withRule(member, { objectSelector: undefined }), phase),
  untested: "objectSelector",
}));

const selecting = (termsFor: (member: Member) => ReturnType<typeof termsOf>) =>
  placing((member, phase) => {
    const matchExpressions = termsFor(member);
    const namespaceSelector = matchExpressions.length > 0 ? { matchExpressions } : undefined;
    const wider = withRule(member, { objectSelector: undefined, namespaceSelector });
    return { ...callingOf(wider, phase), untested: "selectors" };
  });

/** What all of them leave out, such as kube-system, stays out. */
function byCommonTerms(members: readonly Member[]): Placing {
  const [first = [], ...others] = members.map(({ rule }) => termsOf(rule.namespaceSelector));
  const common = first.filter((term) => others.every((terms) => terms.some((it) => equalJson(it, term))));
  return selecting(() => common);
}

function byPools(members: readonly Member[]): Placing {
  const poolOf = (name = "") => Buffer.from(name).reduce((sum, byte) => (sum * 33 + byte) % 1009, 0) % TENANT_POOLS;
  const tenants = [...new Set(members.map(({ owner }) => owner.tenant ?? ""))].sort();
  const pools = Array.from({ length: TENANT_POOLS }, (_, pool) => tenants.filter((it) => poolOf(it) === pool));
  return selecting(({ owner }) => [
    { key: "kubernetes.io/metadata.name", operator: "In", values: pools[poolOf(owner.tenant)] },
  ]);
}

/** In an order that keeps the mutators' own. It stops once there are more than `most`. */
function gather<P extends Policy>(members: readonly OwnedRule<P>[], phase: Phase, place: Placing, most = Infinity) {
  const groups: Gathering<P>[] = [];
  for (const member of members) {
    const { calling, key, traffic } = place(member, phase);
    const holds = ({ distinct }: Gathering<P>, test: (rule: Rule, other: Rule) => boolean) =>
      [...distinct.values()].some((rule) => test(rule, member.rule));
    const isOwnAlone = ({ members: held }: Gathering<P>) => held.every(({ owner }) => owner === member.owner);
    const first = phase === "mutate" ? groups.findLastIndex((group) => holds(group, rulesOverlap)) : 0;
    let group = groups.find(
      (it, at) => at >= first && it.key === key && (isOwnAlone(it) || !holds(it, clashInVersions)),
    );
    if (!group && groups.push((group = { calling, key, members: [], distinct: new Map() })) > most) break;
    group.members.push(member);
    group.distinct.set(traffic, member.rule);
  }
  return groups;
}

/** By the first member. Plans that differ only in the cluster's objects have the same. */
const lastConfigured = new WeakMap<Member, { members: readonly Member[]; groups: Gathering<Policy>[] }>();

function gatherConfigured<P extends Policy>(members: readonly OwnedRule<P>[], phase: Phase): Gathering<P>[] {
  if (!members[0]) return [];
  const last = lastConfigured.get(members[0]);
  if (last?.members.length === members.length && members.every((it, at) => it === last.members[at]))
    return last.groups as Gathering<P>[];
  const shared = sharedSettings(members, phase, (it) => JSON.stringify(callingOf(it, phase)));
  const placed = members.map((it) =>
    "objectSelector" in (shared.get(it.rule) ?? {}) ? { ...it, isWidened: true } : it,
  );
  const groups = gather(
    placed,
    phase,
    placing((it) => callingOf(withRule(it, shared.get(it.rule) ?? {}), phase)),
  );
  lastConfigured.set(members[0], { members, groups });
  return groups;
}

const fits = (groups: readonly Gathering<Policy>[], most: number) =>
  groups.length <= most && groups.reduce((bytes, { key }) => bytes + key.length, 0) <= MAX_CALLING_BYTES;

function gatherObjects<P extends Policy>(members: readonly OwnedRule<P>[], phase: Phase): Gathering<P>[] {
  const exact = gather(members, phase, exactly, MAX_EXACT);
  if (fits(exact, MAX_EXACT)) return exact;
  const wider = gather(members, phase, byNamespaces, MAX_WEBHOOKS);
  return fits(wider, MAX_WEBHOOKS) ? wider : gather(members, phase, byCommonTerms(members));
}

/** Each namespace has webhooks of its own, for as long as there is room. */
function gatherTenants<P extends Policy>(members: readonly OwnedRule<P>[], phase: Phase): Gathering<P>[] {
  const byTenant = new Map<string | undefined, OwnedRule<P>[]>();
  for (const member of members) {
    const own = byTenant.get(member.owner.tenant) ?? [];
    byTenant.set(member.owner.tenant, own);
    own.push(member);
  }
  const apart = [...byTenant.values()].flatMap((own) => gather(own, phase, byNamespaces));
  if (fits(apart, 2 * MAX_WEBHOOKS)) return apart;
  const pooled = byPools(members);
  const poolKey = (member: Member) => JSON.stringify(pooled(member, phase).calling.settings.namespaceSelector);
  const keys = new Map(members.map((it) => [it, poolKey(it)]));
  const inPool = (key: string) => members.filter((it) => keys.get(it) === key);
  return [...new Set(keys.values())].flatMap((key) => gather(inPool(key), phase, pooled));
}

/** Policy objects share no webhook with the config's policies, nor a tenant's with the cluster's. Trials come last. */
export function gatherRules<P extends Policy>(members: readonly OwnedRule<P>[], phase: Phase): Gathering<P>[] {
  const configured = members.filter(({ owner }) => !owner.isClusterObject);
  const ofCluster = members.filter(({ owner }) => owner.isClusterObject && owner.tenant === undefined);
  const ofTenants = members.filter(({ owner }) => owner.tenant !== undefined);
  return [
    ...gatherConfigured(configured, phase),
    ...gatherTenants(ofTenants, phase),
    ...gatherObjects(ofCluster, phase),
  ].sort((left, right) => Number(left.calling.isTrial) - Number(right.calling.isTrial));
}
