// Shared memory cannot hold a name, so each policy has a seat there for as long as its name stays in the plan.
import { LRUCache } from "lru-cache";
import type { Logger } from "../../base/log.ts";
import { sourceKey } from "../../plan/code.ts";
import type { Plan, PlannedPolicy } from "../../plan/plan.ts";
import { createTally, POLICY_CELLS } from "../../telemetry/worker-tally.ts";
import { APART_LANES, isApart, MAIN_LANE } from "./lanes.ts";

/** Words of a seat's standing, which the front writes and workers read. */
export const Standing = { lane: 0, isCrowded: 1 } as const;

const TENANT_APART_MS = 10 * 60_000;

export type Misdeed = "stuck" | "exit" | "memory";

export interface SharedSeat {
  /** Never used for another name. */
  readonly id: number;
  readonly standing: Int32Array;
  readonly tally: SharedArrayBuffer;
}

export interface Seat extends SharedSeat {
  policy: PlannedPolicy;
  apartFor: Misdeed | undefined;
  /** Blame for a leak is a guess until the policy has leaked in its own lane too. */
  isOnlySuspected: boolean;
}

export const laneOf = ({ standing }: SharedSeat) => standing[Standing.lane] as number;

export class Seats {
  inForce: readonly Seat[] = [];
  readonly #byId = new Map<number, Seat>();
  readonly #byName = new Map<string, Seat>();
  /** A tenant's policies are set apart together, and stay so for a time whatever it changes. */
  readonly #tenants = new LRUCache<string, { lane: number; cause: Misdeed }>({ max: 4096, ttl: TENANT_APART_MS });
  #lastId = 0;

  constructor(
    private readonly workerIds: number,
    private readonly log: Logger,
    private readonly shared: { isAnyApart: boolean },
  ) {}

  get(id: number): Seat | undefined {
    return this.#byId.get(id);
  }

  all(): Iterable<Seat> {
    return this.#byId.values();
  }

  /** A seat for each policy, in the plan's order. */
  reserve({ policies }: Plan): Seat[] {
    return policies.map((policy) => this.#byName.get(policy.name) ?? this.#add(policy));
  }

  /** Changed code starts with a clean record. */
  enact(plan: Plan): void {
    this.inForce = this.reserve(plan);
    for (const [at, seat] of this.inForce.entries()) {
      const policy = plan.policies[at] as PlannedPolicy;
      const isChanged = seat.apartFor && sourceKey(policy.source) !== sourceKey(seat.policy.source);
      seat.policy = policy;
      if (!this.#joinTenant(seat) && isChanged) this.#readmit(seat);
    }
    this.shared.isAnyApart = [...this.all()].some(({ apartFor }) => apartFor);
  }

  /** Gives up every other seat, and returns the names that had one. */
  keep(names: ReadonlySet<string>): string[] {
    const gone = [...this.#byName].filter(([name]) => !names.has(name));
    for (const [name, { id }] of gone) {
      this.#byName.delete(name);
      this.#byId.delete(id);
    }
    return gone.map(([name]) => name);
  }

  countIn(lane: number): number {
    return this.inForce.filter((seat) => laneOf(seat) === lane).length;
  }

  /** From now on the reviews that need this policy run in a lane of their own. `where` is the lane of the fault. */
  isolate(seat: Seat, cause: Misdeed, where: number, isGuess = false): void {
    if (isGuess && !isApart(where)) {
      // The leak has stayed behind, so an earlier guess was wrong.
      for (const other of this.inForce) if (other.isOnlySuspected && other !== seat) this.#readmit(other);
    }
    if (seat.apartFor) return void (seat.isOnlySuspected &&= isGuess && !isApart(where));
    const [lane = MAIN_LANE] = APART_LANES.toSorted((left, right) => this.countIn(left) - this.countIn(right));
    Atomics.store(seat.standing, Standing.lane, lane);
    this.shared.isAnyApart = true;
    Object.assign(seat, { apartFor: cause, isOnlySuspected: isGuess });
    this.log.error({ plugin: seat.policy.name, cause }, "a plugin now runs apart from the others");
    if (seat.policy.tenant === undefined) return;
    this.#tenants.set(seat.policy.tenant, { lane, cause });
    for (const other of this.inForce) this.#joinTenant(other);
  }

  #joinTenant(seat: Seat): boolean {
    const apart = seat.policy.tenant === undefined ? undefined : this.#tenants.get(seat.policy.tenant);
    if (!apart) return false;
    Atomics.store(seat.standing, Standing.lane, apart.lane);
    seat.apartFor = apart.cause;
    return true;
  }

  #readmit(seat: Seat): void {
    Atomics.store(seat.standing, Standing.lane, MAIN_LANE);
    Object.assign(seat, { apartFor: undefined, isOnlySuspected: false });
    this.log.info({ plugin: seat.policy.name }, "a plugin runs with the others again");
  }

  #add(policy: PlannedPolicy): Seat {
    const seat = {
      id: ++this.#lastId,
      standing: new Int32Array(new SharedArrayBuffer(8)),
      tally: createTally(POLICY_CELLS, this.workerIds),
      policy,
      apartFor: undefined,
      isOnlySuspected: false,
    };
    this.#byId.set(seat.id, seat);
    this.#byName.set(policy.name, seat);
    return seat;
  }
}
