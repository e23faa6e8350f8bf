// A tenant can spread its cost over many policies, none of which stalls a worker. So their time is added up.
import { LRUCache } from "lru-cache";
import { nowMs } from "../../base/clock.ts";
import type { Turn } from "./job.ts";

/** For each review. */
const FREE_MS = 2;
/** What a tenant takes beyond that is a debt, which shrinks by this share of the time that passes. */
const FORGIVEN = 0.02;
const MOST_DEBT_MS = 250;

export class TenantMeter {
  readonly #debts = new LRUCache<string, { ms: number; atMs: number }>({ max: 1024 });
  #running: { tenant: string; seat: number; sinceMs: number } | undefined;
  /** The slot and generation of the review that `#freeMs` is left of. */
  #review = "";
  #freeMs = 0;

  constructor(private readonly onCostly: (seat: number) => void) {}

  turnTo(turn: Turn | undefined): void {
    if (this.#running) this.#charge(this.#running.tenant, this.#running.seat, nowMs() - this.#running.sinceMs);
    this.#running = undefined;
    const tenant = turn?.seat?.link.tenant;
    if (!turn || tenant === undefined) return;
    const review = `${turn.slot} ${turn.generation}`;
    if (review !== this.#review) [this.#review, this.#freeMs] = [review, FREE_MS];
    this.#running = { tenant, seat: turn.policy, sinceMs: nowMs() };
  }

  #charge(tenant: string, seat: number, spentMs: number): void {
    const beyondMs = spentMs - this.#freeMs;
    this.#freeMs = Math.max(0, -beyondMs);
    if (beyondMs <= 0) return;
    const atMs = nowMs();
    const debt = this.#debts.get(tenant);
    const ms = beyondMs + (debt ? Math.max(0, debt.ms - (atMs - debt.atMs) * FORGIVEN) : 0);
    this.#debts.set(tenant, { ms: ms > MOST_DEBT_MS ? 0 : ms, atMs });
    if (ms > MOST_DEBT_MS) this.onCostly(seat);
  }
}
