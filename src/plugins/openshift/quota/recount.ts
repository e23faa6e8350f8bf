// What a quota's namespaces use: the objects in the snapshot, and the reservations that are still open.
import type { Cluster } from "../../../sdk/index.ts";
import { Quantity } from "../../../sdk/kube.ts";
import { only, sum, type Amounts } from "./amounts.ts";
import { outstanding, type ControllerContext, type Holds } from "./holds.ts";
import { kindLimitedBy, meterOf } from "./kinds.ts";
import type { Scope } from "./meter.ts";
import { scopesOf, selects, usageWithin, type NamespaceSelector, type Quota, type QuotaReads } from "./quota.ts";

// The keys of these two are JSON rather than a quota's name, so that a write of its status rebuilds neither.
function selectedNamespaces({ namespaces }: Cluster<QuotaReads>, key: string): string[] {
  const selector = JSON.parse(key) as NamespaceSelector;
  return namespaces.list().flatMap((namespace) => (selects(selector, namespace) ? namespace.metadata.name : []));
}

/** What an object that is being deleted uses depends on the time, so those are read anew in each run. */
function tally(cluster: Cluster<QuotaReads>, key: string) {
  const [kind, namespace, scopes] = JSON.parse(key) as [string, string, Scope[]];
  const meter = meterOf(kind);
  const objects = cluster[`count/${kind}`]?.list(namespace) ?? [];
  const usageOf = (some: typeof objects) => sum(some.map((object) => usageWithin(meter.read(object), scopes)));
  const staying = usageOf(objects.filter(({ metadata }) => !metadata.deletionTimestamp));
  const leaving = objects.filter(({ metadata }) => metadata.deletionTimestamp);
  const hasLeaving = leaving.length > 0;
  return { hasLeaving, usage: () => (hasLeaving ? sum([staying, usageOf(leaving)]) : staying) };
}

/** Zero for each limit that can be counted. The others get no figure, which refuses what they limit. */
function zerosOf({ cluster, report }: ControllerContext, { metadata, spec }: Quota): Amounts {
  const zeros = new Map<string, Quantity>();
  for (const name of Object.keys(spec?.quota?.hard ?? {})) {
    const kind = kindLimitedBy(name);
    const title = `the cluster quota ${metadata.name} limits ${name}`;
    if (kind === undefined) report(`${title}, which is not enforced`);
    else if (cluster[`count/${kind}`]) zeros.set(name, Quantity.ZERO);
    else
      report(`${title}, so new ${kind} under it are refused until countedKinds or countSecrets lets them be counted`);
  }
  return zeros;
}

/** It must stay synchronous: the reservations that it closes and the objects that it counts are then of one moment. */
export function recount(context: ControllerContext, holds: Holds, quota: Quota) {
  const zeros = zerosOf(context, quota);
  const kinds = [...new Set([...zeros.keys()].map(kindLimitedBy))];
  const scopes = scopesOf(quota);
  const byNamespace = new Map<string, Amounts>();
  const add = (namespace: string, usages: Amounts[]) => {
    const limited = usages.map((usage) => only(usage, (name) => zeros.has(name)));
    byNamespace.set(namespace, sum([byNamespace.get(namespace) ?? zeros, ...limited]));
  };

  let hasLeaving = false;
  for (const namespace of context.derive(selectedNamespaces, JSON.stringify(quota.spec?.selector ?? {}))) {
    const tallies = kinds.map((kind) => context.derive(tally, JSON.stringify([kind, namespace, scopes])));
    const usages = tallies.map(({ usage }) => usage());
    add(namespace, usages);
    hasLeaving ||= tallies.some((it) => it.hasLeaving);
  }
  const reservations = holds.open(quota);
  for (const held of reservations) add(held.namespace, [outstanding(quota, held, holds.counted(quota, held))]);
  return { total: sum([zeros, ...byNamespace.values()]), byNamespace, reservations, hasLeaving };
}
