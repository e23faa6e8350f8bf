// This replica among the others: what is registered already, who calls, and whether all hold the same policies.
import type { Logger } from "../base/log.ts";
import { failureReporter } from "../base/retry.ts";
import type { LeaseRef } from "../cluster/lease-record.ts";
import { Callers } from "../registration/callers.ts";
import { readConfigurations } from "../registration/configurations.ts";
import { layoutIn, type Layout } from "../registration/layout.ts";
import { Roster } from "../registration/roster.ts";
import type { Routing } from "./routing.ts";

export class Membership {
  readonly callers: Callers;
  readonly roster: Roster;
  /** A new replica has been announced, and knows which layouts were there before it. */
  hasJoined = false;
  readonly #running = new AbortController();
  readonly #report: (error: unknown) => void;

  constructor(
    private readonly lease: LeaseRef,
    durationSeconds: number,
    private readonly routing: Routing,
    log: Logger,
    onChange: () => void,
  ) {
    this.callers = new Callers(lease.client);
    this.roster = new Roster(lease, durationSeconds * 1000, log, onChange);
    this.#report = failureReporter(log, "cannot read the webhook configurations");
  }

  /** Call it before the first plan. A replica that fails here answers only for its own layout. */
  async readRegistered(): Promise<void> {
    for (const layout of await this.#registered()) this.routing.remember(layout);
  }

  async follow({ digest }: Layout): Promise<void> {
    await this.roster.announce(digest);
    if (this.hasJoined) return;
    // The holder may have agreed on one of these before it could hear of this replica.
    const others = [...(this.roster.others ?? [])];
    this.routing.tolerate([...others, ...(await this.#registered()).map((layout) => layout.digest)]);
    if (!this.hasJoined) void this.roster.run(this.#running.signal);
    this.hasJoined = true;
  }

  /** Call it once the replica answers no more. */
  leave(): Promise<void> {
    this.#running.abort();
    return this.roster.announce(undefined);
  }

  async #registered(): Promise<Layout[]> {
    const configurations = await readConfigurations(this.lease.client).catch((error) => (this.#report(error), []));
    return configurations.flatMap((configuration) => layoutIn(configuration) ?? []);
  }
}
