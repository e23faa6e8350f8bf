// The plans that a worker can judge by: the one in force, and one that is coming.
import { EventEmitter, once } from "node:events";
import { ownedRules } from "../../admission/hooks.ts";
import { Route } from "../../admission/routes.ts";
import { messageOf } from "../../base/errors.ts";
import { assemble, type Engine, type Parts, type PlannedLink } from "../../engine/engine.ts";
import { POLICY_CELLS, rowOf } from "../../telemetry/worker-tally.ts";
import type { Briefing } from "../pool/protocol.ts";
import { idOfRoute, phaseOfRoute } from "../pool/route-ids.ts";
import type { SharedSeat } from "../pool/seats.ts";
import { toleratesUnread } from "../../admission/unread.ts";

export interface WorkerSeat extends SharedSeat {
  readonly link: PlannedLink;
  /** This worker's row of the tally. */
  readonly counts: Float64Array;
  /** In the plan's order. It is most often the next to run, and a look at it is cheaper than one by name. */
  readonly next: WorkerSeat | undefined;
}

export class Prepared {
  readonly heapMiB: number;
  readonly hasUsersValidators: boolean;
  readonly #seats = new Map<string, WorkerSeat>();
  readonly #names: Briefing["routes"];
  readonly #routes = new Map<number, Route<PlannedLink>>();

  constructor(
    readonly engine: Engine,
    { seats, routes, heapMiB }: Omit<Briefing, "plan">,
    worker: number,
    readonly leavesUnread = engine.links.every(
      ({ source }) => !("bundle" in source) || toleratesUnread(source.bundle.code),
    ),
  ) {
    this.heapMiB = heapMiB;
    this.hasUsersValidators = engine.links.some(
      ({ origin, plugin }) => origin === "module" && plugin.validate !== undefined,
    );
    this.#names = routes;
    let next: WorkerSeat | undefined;
    for (const [at, link] of [...engine.links.entries()].reverse()) {
      const { id, standing, tally } = seats[at] as SharedSeat;
      this.#seats.set(
        link.name,
        (next = { link, id, next, counts: rowOf(tally, POLICY_CELLS, worker), standing, tally }),
      );
    }
  }

  seatOf(policy: string): WorkerSeat {
    return this.#seats.get(policy) as WorkerSeat;
  }

  route(number: number): Route<PlannedLink> {
    let route = this.#routes.get(number);
    if (!route) this.#routes.set(number, (route = this.#build(idOfRoute(number))));
    return route;
  }

  wholePhase(route: number): Route<PlannedLink> {
    return this.engine.routes.get(`/${phaseOfRoute(route)}`) as Route<PlannedLink>;
  }

  #build(id: number): Route<PlannedLink> {
    const name = this.#names.get(id);
    if (!name?.policies) return this.engine.routes.get(name?.path ?? "") ?? this.wholePhase(id);
    const wanted = new Set(name.policies);
    const links = this.engine.links.filter((link) => wanted.has(link.name));
    const members = ownedRules(links, name.phase).filter(({ owner }) => !name.isTrial || owner.mode !== "enforce");
    return new Route(name.path, name.phase, members);
  }
}

export class Briefings {
  readonly #prepared = new Map<number, Prepared>();
  readonly #events = new EventEmitter();

  constructor(
    private readonly worker: number,
    private readonly parts: Parts,
    private readonly versionInForce: () => number,
  ) {}

  /** `undefined` while this worker lacks the plan in force, and so must take no request. */
  get inForce(): Prepared | undefined {
    return this.#prepared.get(this.versionInForce());
  }

  async prepare(briefing: Briefing): Promise<string | undefined> {
    const { plan } = briefing;
    const previous = (this.inForce ?? [...this.#prepared.values()].at(-1))?.engine;
    // The front has settled each earlier plan before it sends the next.
    for (const version of this.#prepared.keys()) if (version !== this.versionInForce()) this.#prepared.delete(version);
    if (plan.version < this.versionInForce()) return undefined;
    try {
      const engine = await assemble(plan, { ...this.parts, previous });
      this.#prepared.set(plan.version, new Prepared(engine, briefing, this.worker));
    } catch (error) {
      return messageOf(error);
    }
    // The front must hear of it first: it takes a worker that is still starting for one that cannot stall.
    setImmediate(() => this.#events.emit("prepared"));
    return undefined;
  }

  next(): Promise<unknown> {
    return once(this.#events, "prepared");
  }
}
