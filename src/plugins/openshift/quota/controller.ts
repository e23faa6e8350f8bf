// Keeps each quota's status true. Like admission, it writes against the resourceVersion that it counted from.
import { equalJson, isApiError, type Controller, type KindRef, type StoredObject } from "../../../sdk/index.ts";
import { qualifiedResource } from "../../../sdk/kube.ts";
import { isRealOpenShift } from "../real-openshift.ts";
import { excess, largest, only, parseAmounts, printAmounts, type Amounts } from "./amounts.ts";
import { HOLD_MS, Holds, type ControllerContext } from "./holds.ts";
import { quotasOver, selectorFaultOf, selects, type Quota, type QuotaReads, type quotaWrites } from "./quota.ts";
import { recount } from "./recount.ts";

const TRIES_PER_RUN = 5;
const UNSETTLED_SECONDS = 5;
const NEWER_VERSION_WAIT_MS = 200;

/** What one term as the Lease's holder has learnt. */
interface Term {
  readonly holds: Holds;
  /** For quotas whose CRD drops `status.reservations`: from when on this version can hide no request in flight. */
  readonly quiet: Map<string, { version: string | undefined; fromMs: number }>;
}

const terms = new WeakMap<AbortSignal, Term>();

function termOf(context: ControllerContext): Term {
  let term = terms.get(context.signal);
  if (!term) {
    terms.set(context.signal, (term = { holds: new Holds(context), quiet: new Map() }));
    void term.holds.follow();
  }
  return term;
}

/** Without a list of reservations, usage above the count may be one, until the status has been left alone for long. */
function isQuiet({ quiet }: Term, { metadata }: Quota, surplus: Amounts): boolean {
  const { name, resourceVersion: version } = metadata;
  if (surplus.size === 0) quiet.set(name, { version, fromMs: 0 });
  else if (quiet.get(name)?.version !== version) quiet.set(name, { version, fromMs: performance.now() + HOLD_MS });
  return performance.now() >= (quiet.get(name)?.fromMs ?? Infinity);
}

/** Resolves to false if time alone can change the status. */
async function reconcileQuota(context: ControllerContext, term: Term, quota: Quota): Promise<boolean> {
  const { name } = quota.metadata;
  const fault = selectorFaultOf(quota.spec?.selector);
  if (fault) context.report(`the cluster quota ${name} selects no namespace: ${fault.field} ${fault.message}`);

  const { total, byNamespace, reservations, hasLeaving } = recount(context, term.holds, quota);
  const recorded = only(parseAmounts(quota.status?.total?.used, "status.total.used"), (it) => total.has(it));
  const isListed = Boolean(quota.status?.reservations);
  const mayFall = isListed || isQuiet(term, quota, excess(recorded, total));
  const hard = quota.spec?.quota?.hard ?? {};
  const totals = (used: Amounts) => ({ hard, used: printAmounts(used) });
  const status = {
    total: totals(mayFall ? total : largest([total, recorded])),
    namespaces: [...byNamespace].map(([namespace, used]) => ({ namespace, status: totals(used) })),
  };
  const isSettled = mayFall && reservations.length === 0 && !hasLeaving;
  if (equalJson(isListed ? { ...status, reservations } : status, quota.status)) return isSettled;

  // An empty list says that all of `used` is accounted for, so it may not appear beside a surplus.
  const stored: Quota = await context.write.status.update({
    ...quota,
    status: mayFall ? { ...status, reservations } : status,
  });
  if (!mayFall || stored.status?.reservations) return isSettled;
  term.quiet.set(name, { version: stored.metadata.resourceVersion, fromMs: 0 });
  context.report("the ClusterResourceQuota CRD lacks status.reservations, so quota is freed late: apply Sluice's CRD");
  return isSettled;
}

/** Admission may write without a pause, so a conflict is tried again at once rather than after a backoff. */
async function reconcileContended(context: ControllerContext, term: Term, name: string): Promise<boolean> {
  const { quotas } = context.cluster;
  const before = quotas.get(name);
  if (before?.status?.reservations?.length) await term.holds.lapse(before);
  for (let tries = 0; tries < TRIES_PER_RUN; tries++) {
    const quota = quotas.get(name);
    if (!quota) {
      term.quiet.delete(name);
      return true;
    }
    try {
      return await reconcileQuota(context, term, quota);
    } catch (error) {
      if (!isApiError(error, 409) && !isApiError(error, 404)) throw error;
      const isNewer = () => quotas.get(name)?.metadata.resourceVersion !== quota.metadata.resourceVersion || undefined;
      await context.waitFor(isNewer, NEWER_VERSION_WAIT_MS);
    }
  }
  return false;
}

type Lookups = Pick<ControllerContext, "cluster" | "derive">;

const keysOf = (quotas: readonly Quota[] = []) => quotas.map(({ metadata }) => metadata);

/** If the snapshot lacks an object's namespace, the coming or going of that wakes its quotas. */
const wakeOver =
  (kind: string) =>
  (object: StoredObject, { derive }: Lookups) =>
    keysOf(derive(quotasOver, `${kind}/${object.metadata.namespace}`));

export const quotaController = (counted: readonly KindRef[]): Controller<QuotaReads, typeof quotaWrites> => ({
  for: "quotas",
  keysFor: {
    ...Object.fromEntries(counted.map(qualifiedResource).map((kind) => [`count/${kind}`, wakeOver(kind)])),
    namespaces: (namespace, { cluster }) =>
      keysOf(cluster.quotas.list().filter(({ spec }) => selects(spec?.selector, namespace))),
  },
  async reconcile(context, { name }) {
    if (await isRealOpenShift(context)) return undefined;
    const isSettled = await reconcileContended(context, termOf(context), name);
    return isSettled ? undefined : { requeueAfterSeconds: UNSETTLED_SECONDS };
  },
});
