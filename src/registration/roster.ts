// Each replica notes on the Lease which layout it holds. The holder registers a new one only once they all do.
import { randomUUID } from "node:crypto";
import { nowMs } from "../base/clock.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import { annotateLease, likelyLease, readLease, type LeaseRef } from "../cluster/lease-record.ts";

const PREFIX = "replica.sluice.internal/";
const CALL = { timeoutMs: 2000 };
const BEATS_PER_DURATION = 3;
/** While replicas differ, the rest of a roll-out waits for this. */
const HASTY_MS = 500;
const MAX_TRIES = 5;

export class Roster {
  /** The layouts of the other live replicas. `undefined` until the Lease has been read since this one's changed. */
  others: ReadonlySet<string> | undefined;
  readonly #key = PREFIX + randomUUID();
  readonly #report: (error: unknown) => void;
  /** Clocks differ, so an entry lasts from when this process saw it change. */
  #seen = new Map<string, { value: string; atMs: number }>();
  #digest: string | undefined;
  #beats = 0;
  #beatMs = -Infinity;
  #last: Promise<void> = Promise.resolve();

  constructor(
    private readonly lease: LeaseRef,
    private readonly durationMs: number,
    log: Logger,
    private readonly onChange: () => void,
  ) {
    this.#report = failureReporter(log, "cannot tell the other replicas which policies this one holds");
  }

  get isShared(): boolean {
    return this.others !== undefined && [...this.others].every((digest) => digest === this.#digest);
  }

  /** Without a digest, the replica leaves. Never rejects. */
  announce(digest: string | undefined): Promise<void> {
    if (digest === this.#digest) return Promise.resolve();
    [this.#digest, this.#beatMs, this.others] = [digest, -Infinity, undefined];
    return this.#turn();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await pause(this.isShared ? this.durationMs / BEATS_PER_DURATION : HASTY_MS, signal);
      if (!signal.aborted) await this.#turn();
    }
  }

  #turn(): Promise<void> {
    return (this.#last = this.#last.then(() => this.#exchange().catch(this.#report)));
  }

  async #exchange(): Promise<void> {
    const digest = this.#digest;
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const isDue = nowMs() - this.#beatMs > this.durationMs / BEATS_PER_DURATION - HASTY_MS;
      const lease = (isDue && tries === 0 && likelyLease(this.lease)) || (await readLease(this.lease, CALL));
      const annotations = Object.entries(lease?.metadata.annotations ?? {});
      const live = this.#liveAmong(annotations.filter(([key]) => key.startsWith(PREFIX) && key !== this.#key));
      if (isDue && (lease || digest)) {
        const own = digest ? [[this.#key, `${digest} ${++this.#beats}`] as const] : [];
        const kept = [...annotations.filter(([key]) => !key.startsWith(PREFIX)), ...live, ...own];
        if (!(await annotateLease(this.lease, lease, Object.fromEntries(kept), CALL))) continue;
      }
      if (digest !== this.#digest) return;
      if (isDue) this.#beatMs = nowMs();
      this.others = new Set(live.map(([, value]) => value.split(" ")[0] ?? ""));
      return this.onChange();
    }
  }

  #liveAmong(entries: [string, string][]): [string, string][] {
    const sighting = (key: string, value: string, seen = this.#seen.get(key)) =>
      seen?.value === value ? seen : { value, atMs: nowMs() };
    this.#seen = new Map(entries.map(([key, value]) => [key, sighting(key, value)]));
    return entries.filter(([key]) => nowMs() - (this.#seen.get(key)?.atMs ?? 0) < this.durationMs);
  }
}
