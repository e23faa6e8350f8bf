// A worker is told only of the policies that differ from its last briefing's, as plans come many a second.
import type { Plan, PlannedPolicy } from "../../plan/plan.ts";
import type { Briefing, Retold } from "./protocol.ts";
import type { SharedSeat } from "./seats.ts";

type Seated = readonly [PlannedPolicy, SharedSeat];

const seatedOf = ({ plan, seats }: Briefing) => plan.policies.map((it, at): Seated => [it, seats[at] as SharedSeat]);

const byName = (seated: readonly Seated[]) => new Map(seated.map((it) => [it[0].name, it]));

/** Each end of a worker's port has one. */
export class Retelling {
  #last = new Map<string, Seated>();

  shorten(briefing: Briefing): Retold {
    const [seated, last] = [seatedOf(briefing), this.#last];
    this.#last = byName(seated);
    const policies = seated.map((it) => {
      const [policy, seat] = last.get(it[0].name) ?? [];
      return policy === it[0] && seat?.id === it[1].id ? policy.name : it;
    });
    return { routes: briefing.routes, heapMiB: briefing.heapMiB, plan: { ...briefing.plan, policies } };
  }

  restore({ plan: told, ...rest }: Retold): Briefing {
    const seated = told.policies.map((it) => (typeof it === "string" ? (this.#last.get(it) as Seated) : it));
    this.#last = byName(seated);
    const plan: Plan = { ...told, policies: seated.map(([policy]) => policy) };
    return { ...rest, plan, seats: seated.map(([, seat]) => seat) };
  }
}
