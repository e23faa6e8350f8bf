// Keeps a value unique among objects that are created at once. A review cannot see another's object before that is
// stored, so each first takes a Lease named after the value, which the API server gives to only one.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isApiError, Refusal } from "../sdk/index.ts";
import type { Cluster, ClusterContext, Controller, KubeObject, Read, Site, StoredObject, Write } from "../sdk/index.ts";

const RESERVED_FOR = "sluice.internal/reserved-for";

/** kube-apiserver gives up on a write after 34 seconds. */
const HOLD_SECONDS = 40;
const SWEEP_SECONDS = 20;
const ATTEMPTS = 20;
const PAUSE_MS = 50;

interface Lease extends StoredObject {
  /** The holder is `<namespace>/<name>/<uid>`, or empty while the Lease is being deleted. */
  spec?: { holderIdentity?: string; renewTime?: string; leaseDurationSeconds?: number };
}

const LEASES = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", resource: "leases" };

export type ReservationReads = { leases: Read<Lease> };
export type ReservationWrites = { leases: Write };

type Reserver = ClusterContext<ReservationReads, ReservationWrites>;

/** The objects among which values are unique, as the alias `holders` of a plugin's `reads`. */
type HolderReads<T extends StoredObject> = ReservationReads & { holders: Read<T> };

const heldBy = (holderIdentity: string) => ({
  holderIdentity,
  leaseDurationSeconds: HOLD_SECONDS,
  // A Lease's times must have six decimals.
  renewTime: new Date().toISOString().replace("Z", "000Z"),
});

function holderOf({ spec }: Lease) {
  const [namespace, name, uid] = spec?.holderIdentity?.split("/") ?? [];
  return { namespace: namespace || undefined, name, uid };
}

const hasLapsed = ({ spec }: Lease) => !(Date.now() < Date.parse(spec?.renewTime ?? "") + HOLD_SECONDS * 1000);

/** Resolves to false if another writer came first. */
const won = (write: Promise<unknown>) =>
  write.then(
    () => true,
    (error: unknown) => (isApiError(error, 409) || isApiError(error, 404) ? false : Promise.reject(error as Error)),
  );

/** A deletion takes no precondition, so an update first makes sure that nobody has taken the Lease over. */
async function release({ write }: Reserver, lease: Lease): Promise<void> {
  if (await won(write.leases.update({ ...lease, spec: heldBy("") }))) {
    await write.leases.delete(lease.metadata.name, lease.metadata.namespace);
  }
}

export class Reservations<T extends StoredObject> {
  readonly reads: ReservationReads;
  readonly writes: ReservationWrites;
  readonly #namespace: string;

  /** `subject` is a DNS label that names the values. `valueOf` gives the one that a stored object holds. */
  constructor(
    // Failing Sluice's own, the one namespace that every cluster has and tenants cannot write to.
    { namespace = "kube-system" }: Site,
    private readonly subject: string,
    private readonly valueOf: (object: T) => string,
  ) {
    this.#namespace = namespace;
    const leases = { ...LEASES, namespaces: [namespace] };
    this.reads = { leases: { ...leases, watch: false } };
    this.writes = { leases: { ...leases, verbs: ["create", "update", "delete"] } };
  }

  #leaseName(value: string): string {
    return `sluice-${this.subject}-${createHash("sha256").update(value).digest("hex").slice(0, 32)}`;
  }

  /**
   * Resolves to false if a request for an object of another name holds the value. A reservation ends once its object is
   * stored, so after taking one the caller must look for rivals in a live read.
   */
  async take({ cluster, write }: Reserver, value: string, object: KubeObject | null): Promise<boolean> {
    const { namespace = "", name = "", uid = "" } = object?.metadata ?? {};
    const metadata = {
      name: this.#leaseName(value),
      namespace: this.#namespace,
      labels: { [RESERVED_FOR]: this.subject },
    };
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const spec = heldBy(`${namespace}/${name}/${uid}`);
      const held = await cluster.leases.fetch(metadata.name, this.#namespace);
      if (!held || hasLapsed(held) || holderOf(held).name === name) {
        if (await won(held ? write.leases.update({ ...held, spec }) : write.leases.create({ metadata, spec })))
          return true;
      } else if (held.spec?.holderIdentity) return false;
      else await sleep(PAUSE_MS);
    }
    throw new Refusal(`the Lease ${this.#namespace}/${metadata.name} could not be taken: try again`, 429);
  }

  #isFulfilled({ holders }: Cluster<HolderReads<T>>, lease: Lease): boolean {
    const { namespace, name, uid } = holderOf(lease);
    const holder = name ? (holders.get(name, namespace) as T | undefined) : undefined;
    return !!holder && holder.metadata.uid === uid && this.#leaseName(this.valueOf(holder)) === lease.metadata.name;
  }

  /** Ends the reservations whose object is stored, and those of requests that were refused. */
  controller(): Controller<HolderReads<T>, ReservationWrites> {
    const versionOfHolders = ({ holders }: Cluster<HolderReads<T>>) => ({ count: holders.list().length });
    let last: { version: object; atMs: number } | undefined;
    return {
      intervalSeconds: SWEEP_SECONDS,
      reconcile: async (context) => {
        // A change in any of the plugin's kinds wakes this, and most are no reason for a list.
        const run = { version: context.derive(versionOfHolders), atMs: performance.now() };
        if (last?.version === run.version && run.atMs - last.atMs < SWEEP_SECONDS * 500) return;
        const labels = { [RESERVED_FOR]: this.subject };
        for (const lease of await context.cluster.leases.fetchList({ namespace: this.#namespace, labels })) {
          if (hasLapsed(lease) || this.#isFulfilled(context.cluster, lease)) await release(context, lease);
        }
        last = run;
      },
    };
  }
}
