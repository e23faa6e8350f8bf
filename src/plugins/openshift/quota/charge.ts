// What a request costs one quota, whether it fits, and the status that records it.
import { Refusal } from "../../../sdk/index.ts";
import { own, Quantity } from "../../../sdk/kube.ts";
import { excess, largest, less, only, parseAmounts, printAmounts, sum, type Amounts } from "./amounts.ts";
import { kindLimitedBy } from "./kinds.ts";
import type { Reading } from "./meter.ts";
import { isWithin, scopesOf, usageWithin, type Quota, type Reservation, type Totals } from "./quota.ts";

/** Keeps a quota well within the size that etcd stores. */
const MAX_RESERVATIONS = 1000;

export interface Demand {
  readonly subject: Omit<Reservation, "usage">;
  readonly reading: Reading;
  readonly oldReading: Reading | undefined;
}

export interface Charge {
  readonly amounts: Amounts;
  readonly reservation: Reservation;
}

/** The API server may send a review again, and reviews an update anew after each conflict. */
function isSameClaim(held: Reservation, { id, operation, resource, namespace, name, uid }: Demand["subject"]) {
  if (held.operation !== operation || held.resource !== resource || held.namespace !== namespace) return false;
  return held.name === name && held.uid === uid && (operation === "UPDATE" || held.id === id);
}

/** `undefined` if the request costs this quota nothing more. Throws a `Refusal` if it does not fit. */
export function chargeOf(quota: Quota, { subject, reading, oldReading }: Demand): Charge | undefined {
  const scopes = scopesOf(quota);
  const { total, reservations } = quota.status ?? {};
  const names = Object.keys(total?.hard ?? {}).filter((name) => kindLimitedBy(name) === subject.resource);
  if (names.length === 0 || !isWithin(reading, scopes)) return undefined;

  const title = `the cluster quota ${quota.metadata.name}`;
  const refuseFor = (lead: string, faults: string[]) => {
    if (faults.length > 0) throw new Refusal(`${title} ${lead} ${faults.join("; ")}`);
  };
  refuseFor(
    "obliges every container to state",
    names.flatMap((name) => {
      const containers = reading.lacking?.(name) ?? [];
      return containers.length > 0 ? `${name}, which is missing in ${containers.join(", ")}` : [];
    }),
  );
  refuseFor(
    "has no count yet of",
    names.filter((name) => own(total?.used, name) === undefined),
  );
  refuseFor("takes no negative amount of", [...only(reading.usage, (_, amount) => amount.sign() < 0).keys()]);

  const usage = only(reading.usage, (name) => names.includes(name));
  const growth = excess(usage, usageWithin(oldReading, scopes));
  if (growth.size === 0) return undefined;
  const earlier = reservations?.find((held) => isSameClaim(held, subject));
  const reserved = parseAmounts(earlier?.usage, `${title}: status.reservations`);
  const amounts = excess(usage, largest([usageWithin(oldReading, scopes), reserved]));

  const hard = parseAmounts(total?.hard, `${title}: status.total.hard`);
  const used = parseAmounts(total?.used, `${title}: status.total.used`);
  refuseFor(
    "would be exceeded in",
    [...amounts].flatMap(([name, amount]) => {
      const [limit = Quantity.ZERO, spent = Quantity.ZERO] = [hard.get(name), used.get(name)];
      if (spent.add(amount).compare(limit) <= 0) return [];
      return `${name}: ${amount.toString()} requested, with ${spent.toString()} of ${limit.toString()} in use`;
    }),
  );
  if (!earlier && (reservations?.length ?? 0) >= MAX_RESERVATIONS) {
    throw new Refusal(`${title} has ${MAX_RESERVATIONS} admitted requests that are not stored yet: try again`, 429);
  }
  return { amounts, reservation: { ...subject, usage: printAmounts(largest([usage, reserved])) } };
}

function withUsage(quota: Quota, namespace: string, change: (used: Amounts) => Amounts, reservations: Reservation[]) {
  const changed = (totals: Totals | null | undefined) => ({
    hard: quota.status?.total?.hard,
    used: printAmounts(change(parseAmounts(totals?.used, "status.used"))),
  });
  const namespaces = [...(quota.status?.namespaces ?? [])];
  const at = namespaces.findIndex((entry) => entry.namespace === namespace);
  namespaces[at < 0 ? namespaces.length : at] = { namespace, status: changed(namespaces[at]?.status) };
  return { ...quota, status: { total: changed(quota.status?.total), namespaces, reservations } };
}

/** The quota with the request charged to it, or the same object if there is nothing to charge. */
export function charged(quota: Quota, demand: Demand): Quota {
  const charge = chargeOf(quota, demand);
  if (!charge) return quota;
  const others = (quota.status?.reservations ?? []).filter((held) => !isSameClaim(held, demand.subject));
  const add = (used: Amounts) => sum([used, charge.amounts]);
  return withUsage(quota, demand.subject.namespace, add, [...others, charge.reservation]);
}

/** Takes back the charge of a refused creation. An update's may stand for an earlier, admitted one too, so it stays. */
export function refunded(quota: Quota, { subject }: Demand): Quota {
  const reservations = quota.status?.reservations ?? [];
  const mine = reservations.find((held) => isSameClaim(held, subject));
  if (mine?.operation !== "CREATE") return quota;
  const subtract = (used: Amounts) => less(used, parseAmounts(mine.usage, "status.reservations"));
  const others = reservations.filter((held) => held !== mine);
  return withUsage(quota, subject.namespace, subtract, others);
}
