// Decides when a reservation may leave a quota's status: once the count takes its object in, or it can never be stored.
import type { ClusterContext, StoredObject } from "../../../sdk/index.ts";
import { excess, parseAmounts, type Amounts } from "./amounts.ts";
import { meterOf } from "./kinds.ts";
import { scopesOf, selects, usageWithin, type Quota, type QuotaReads, type quotaWrites } from "./quota.ts";
import type { Reservation } from "./quota.ts";

export type ControllerContext = ClusterContext<QuotaReads, typeof quotaWrites>;

/** kube-apiserver gives up on a write after 34 seconds, admission and storage together. */
export const HOLD_MS = 45_000;

interface Hold {
  /** On this process's own clock, so that no two clocks need agree. */
  readonly sinceMs: number;
  /** The snapshot has shown the object, so from then on it either counts it or knows that it is gone. */
  seen: boolean;
  lapsed: boolean;
}

/** What the reservation holds beyond what this state of its object uses. */
export function outstanding(quota: Quota, reservation: Reservation, object: StoredObject | undefined): Amounts {
  const reading = object?.metadata.uid === reservation.uid ? meterOf(reservation.resource).read(object) : undefined;
  return excess(parseAmounts(reservation.usage, "status.reservations"), usageWithin(reading, scopesOf(quota)));
}

export class Holds {
  readonly #context: ControllerContext;
  readonly #byQuota = new Map<string, Map<string, Hold>>();

  constructor(context: ControllerContext) {
    this.#context = context;
  }

  /** The reservation's object, if a count of the snapshot would take it in now. */
  counted({ spec }: Quota, { resource, namespace, name, uid }: Reservation): StoredObject | undefined {
    const { cluster } = this.#context;
    const object = cluster[`count/${resource}`]?.get(name, namespace);
    const home = object?.metadata.uid === uid ? cluster.namespaces.get(namespace) : undefined;
    return home && selects(spec?.selector, home) ? object : undefined;
  }

  #holdsOf(quota: Quota): Map<string, Hold> {
    const known = this.#byQuota.get(quota.metadata.name);
    const holds = new Map<string, Hold>();
    for (const reservation of quota.status?.reservations ?? []) {
      const hold = known?.get(reservation.id) ?? { sinceMs: performance.now(), seen: false, lapsed: false };
      hold.seen ||= this.counted(quota, reservation) !== undefined;
      holds.set(reservation.id, hold);
    }
    this.#byQuota.set(quota.metadata.name, holds);
    return holds;
  }

  /** Looks at every change of the snapshot, so as to see objects that come and go between two runs. */
  async follow(): Promise<void> {
    const { cluster, signal, waitFor } = this.#context;
    const look = () => {
      try {
        const reserved = cluster.quotas.byIndex("reserved", "any");
        const names = new Set(reserved.map(({ metadata }) => metadata.name));
        for (const name of this.#byQuota.keys()) if (!names.has(name)) this.#byQuota.delete(name);
        for (const quota of reserved) this.#holdsOf(quota);
      } catch {
        // The snapshot is out of order, which the next run reports. To miss a sighting only keeps a hold longer.
      }
      return undefined;
    };
    while (!signal.aborted) await waitFor(look, 1000);
  }

  /** Ends the holds whose time is up, unless the API server has the object and only the watch is behind. */
  async lapse(quota: Quota): Promise<void> {
    const holds = this.#holdsOf(quota);
    for (const reservation of quota.status?.reservations ?? []) {
      const { id, resource, name, namespace } = reservation;
      const hold = holds.get(id);
      if (!hold || hold.lapsed || performance.now() - hold.sinceMs < HOLD_MS) continue;
      const view = this.#context.cluster[`count/${resource}`];
      const live = name ? await view?.fetch(name, namespace) : undefined;
      const shows = (object?: StoredObject) => outstanding(quota, reservation, object).size === 0;
      hold.lapsed = !shows(live) || shows(view?.get(name, namespace));
    }
  }

  /** Versions have no order, so a sighting cannot prove that an update is stored: it is held while its object lasts. */
  open(quota: Quota): Reservation[] {
    const holds = this.#holdsOf(quota);
    return (quota.status?.reservations ?? []).filter((reservation) => {
      const { seen, lapsed } = holds.get(reservation.id) ?? {};
      return !lapsed && (!seen || (reservation.operation === "UPDATE" && this.counted(quota, reservation)));
    });
  }
}
