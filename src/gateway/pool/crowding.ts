// Keeps a policy that waits, on a slow service or in its own lane, from filling the queue that all share.
import type { Logger } from "../../base/log.ts";
import { failureReporter } from "../../base/retry.ts";
import type { Ledger } from "./ledger.ts";
import { Standing, type Seat, type Seats } from "./seats.ts";

/** A policy may hold this many times the room that is left: three quarters alone, three sevenths as one of two. */
const SHARE = 3;

export class Crowding {
  readonly #report: (cause: string) => void;
  #crowded: Seat[] = [];
  #sizeAtLook = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly seats: Seats,
    log: Logger,
  ) {
    this.#report = failureReporter(log, "further reviews that need a plugin are refused");
  }

  /** Call it before each new review, which must not be refused for a crowd that has left since the last look. */
  relax(): void {
    if (this.#crowded.length > 0 && this.ledger.size <= this.#sizeAtLook / 2) this.look();
  }

  /** Marks the policies that hold too much. Workers then fail them unrun. */
  look(): void {
    const { ledger } = this;
    const held = new Map<Seat, { requests: number; bytes: number }>();
    const left = { requests: ledger.maxRequests, bytes: ledger.maxBytes };
    for (const { slot, length } of ledger.all()) {
      const seat = this.seats.get(ledger.queue.policyOf(slot));
      if (!seat) continue;
      const { requests = 0, bytes = 0 } = held.get(seat) ?? {};
      held.set(seat, { requests: requests + 1, bytes: bytes + length });
      left.requests--;
      left.bytes -= length;
    }
    const crowded = [...held]
      .filter(([, { requests, bytes }]) => requests >= SHARE * left.requests || bytes >= SHARE * left.bytes)
      .map(([seat]) => seat);
    for (const seat of [...this.#crowded, ...crowded])
      Atomics.store(seat.standing, Standing.isCrowded, Number(crowded.includes(seat)));
    this.#crowded = crowded;
    this.#sizeAtLook = ledger.size;
    ledger.queue.isAnyCrowded = crowded.length > 0;
    if (crowded.length > 0) this.#report(`too many wait for ${crowded.map(({ policy }) => policy.name).join(", ")}`);
  }
}
