// How much one namespace may add to the plan and to the webhook configurations. Its oldest policies come first.
import { planHooks } from "../../admission/hooks.ts";
import type { Policy } from "../../admission/policy.ts";
import type { Fault } from "./compile.ts";
import type { ObjectPolicy } from "./policy.ts";

export const MAX_TENANT_POLICIES = 100;
const MAX_WEBHOOKS = 16;
const MAX_KIB = 16;

const overLimit = (what: string): Fault => ({ reason: "OverLimit", message: `a namespace may have ${what}` });

export const TOO_MANY = overLimit(`${MAX_TENANT_POLICIES} policies, and older ones fill this one`);
export const TOO_WIDE = overLimit(`${MAX_WEBHOOKS} webhooks with ${MAX_KIB} KiB of rules, and this would exceed that`);

const asPolicy = ({ name, tenant, declaration }: ObjectPolicy): Policy => ({
  ...declaration,
  name,
  tenant,
  isClusterObject: true,
  mode: "enforce",
  workloads: "off",
  exemptions: [],
  webhook: {},
});

/** Those of a namespace's policies that there is no room for. `inOrder` gives the order in which some of them run. */
export function crowdedOut(
  oldestFirst: readonly ObjectPolicy[],
  inOrder: (some: readonly ObjectPolicy[]) => readonly ObjectPolicy[],
): Set<ObjectPolicy> {
  const policies = new Map(oldestFirst.map((it) => [it, asPolicy(it)]));
  function fit(some: readonly ObjectPolicy[]): boolean {
    const hooks = planHooks(inOrder(some).map((it) => policies.get(it) as Policy));
    const text = JSON.stringify(hooks.map(({ settings, rules }) => [settings, rules]));
    return hooks.length <= MAX_WEBHOOKS && text.length <= MAX_KIB * 1024;
  }
  if (fit(oldestFirst)) return new Set();
  const kept: ObjectPolicy[] = [];
  for (const policy of oldestFirst) if (fit([...kept, policy])) kept.push(policy);
  return new Set(oldestFirst.filter((it) => !kept.includes(it)));
}
