// What one evaluation of a policy can reach, and what it has spent.
import { messageOf } from "../../base/errors.ts";
import { Budget, CelError } from "../../cel/index.ts";
import type { ServedKind } from "../../kube/objects.ts";
import type { ClusterContext, Context } from "../../sdk/context.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { POLICY_BUDGET } from "../common/validations.ts";
import { Answers } from "../common/waiting.ts";
import { network, type Outside } from "./outside/outside.ts";

/** A hook's or a controller's context serves, if its plugin has the policy's `reads`. */
export interface Surroundings extends Pick<ClusterContext, "cluster" | "derive" | "discover" | "cached" | "signal"> {
  readonly access?: Context["access"];
  /** In place of the network. */
  readonly outside?: Outside;
  /** In place of discovery, for a kind that is named. */
  readonly assumeKind?: (apiVersion: string, kind: string) => ServedKind;
  /** In place of the snapshot's, for `namespaceObject`. */
  readonly namespaceObject?: (name: string) => object | null;
}

/** What is fixed for a policy. */
export interface Reach {
  /** The namespace to which it is confined. */
  readonly home: string | undefined;
  readonly httpHosts: readonly string[];
  /** Those that definitions among its documents name. */
  readonly kinds: readonly ServedKind[];
}

const LIMITS = { cluster: { calls: 200 }, tenant: { calls: 16, cost: 1_000_000 }, namespace: { cost: 3_000_000 } };

/** What a namespace's own policies have left between them in a review. More of them buy no more time. */
const allowances = new WeakMap<AdmissionRequest, { cost: number; steps: number }>();

export class Host {
  readonly answers = new Answers();
  budget!: Budget;
  /** What `generator.Apply` was given. */
  applied: { readonly namespace: string; readonly object: unknown }[] = [];
  #nowMs: number | undefined;
  #calls = 0;
  #draws: string[] | undefined;
  #drawn = 0;

  constructor(
    readonly reach: Reach,
    readonly surroundings: Surroundings,
    private readonly request: AdmissionRequest,
  ) {}

  get home(): string | undefined {
    return this.reach.home;
  }

  get nowMs(): number {
    return (this.#nowMs ??= Date.now());
  }

  /** An evaluation starts anew after each wait, and must come the same way: its time and random texts are kept. */
  attempt<T>(work: () => T): T {
    this.applied = [];
    this.#drawn = 0;
    if (this.home !== undefined) return this.#attemptWithinAllowance(work);
    this.budget = new Budget(POLICY_BUDGET);
    return work();
  }

  #attemptWithinAllowance<T>(work: () => T): T {
    const left = allowances.get(this.request) ?? { cost: LIMITS.namespace.cost, steps: LIMITS.namespace.cost };
    allowances.set(this.request, left);
    const [cost, steps] = [Math.min(LIMITS.tenant.cost, left.cost), Math.min(LIMITS.tenant.cost, left.steps)];
    this.budget = Object.assign(new Budget(cost), { steps });
    try {
      return work();
    } finally {
      left.cost -= cost - this.budget.left;
      left.steps -= steps - this.budget.steps;
    }
  }

  drawn(draw: () => string): string {
    return ((this.#draws ??= [])[this.#drawn++] ??= draw());
  }

  /** Throws a `Pending` the first time. A failure is the expression's error. */
  ask<T>(key: string, call: () => Promise<T>): T | CelError {
    const { calls } = this.home === undefined ? LIMITS.cluster : LIMITS.tenant;
    return this.answers.get<T | CelError>(key, async () => {
      if (++this.#calls > calls) throw new Error(`a policy may wait for at most ${calls} answers in one review`);
      // What the interrupted expression has cost is not known.
      this.budget.left -= LIMITS.tenant.cost / calls;
      try {
        return await call();
      } catch (error) {
        return new CelError(messageOf(error));
      }
    });
  }

  askOutside<T>(key: string, call: (outside: Outside) => Promise<T>): T | CelError {
    if (this.home !== undefined) return new CelError("a namespaced policy can reach nothing outside its namespace");
    return this.ask(key, () => call(this.surroundings.outside ?? network(this.reach.httpHosts, this.surroundings)));
  }
}
