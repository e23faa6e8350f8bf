// Finds out which of the kinds the cluster serves, for as long as it runs: their CRDs may come and go.
import { EventEmitter, once } from "node:events";
import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import { pause } from "../../base/retry.ts";
import { FOLLOWED_KINDS, OBJECT_KINDS } from "../../plan/objects/kinds.ts";
import { KindFeed, type KindFeedOptions } from "./kind-feed.ts";

/** While a kind that Sluice runs is missing, and otherwise. */
const [EAGER_MS, IDLE_MS] = [1000, 10_000];
/** Anybody can make up a call that asks for it, and so it costs the API server no more than this. */
const CATCH_UP_PAUSE_MS = 1000;
const CATCH_UP_MS = 10_000;

export class Feeds {
  readonly #all: readonly KindFeed[];
  /** Those without which the replica cannot judge. */
  readonly #needed: readonly KindFeed[];
  readonly #events = new EventEmitter().setMaxListeners(0);
  #caughtUpMs = -Infinity;
  #nextCatchUp: Promise<void> | undefined;

  constructor(
    private readonly options: Omit<KindFeedOptions, "onNews">,
    private readonly log: Logger,
  ) {
    this.#all = FOLLOWED_KINDS.map((it) => new KindFeed(it, { ...options, onNews: () => this.#events.emit("news") }));
    this.#needed = this.#all.filter(({ kind }) => OBJECT_KINDS.includes(kind));
  }

  get faults(): string[] {
    return this.#needed.flatMap(({ fault }) => fault ?? []);
  }

  async listed(): Promise<void> {
    while (this.faults.length > 0) await once(this.#events, "news");
  }

  async run(): Promise<never> {
    const troubles = new Map<KindFeed, string | undefined>();
    for (let idleMs = -Infinity; ; await pause(EAGER_MS)) {
      const isDue = nowMs() - idleMs > IDLE_MS;
      if (isDue) idleMs = nowMs();
      if (isDue || this.#needed.some(({ served }) => !served)) await this.#discover(isDue ? this.#all : this.#needed);
      for (const feed of this.#all) {
        const { trouble: cause, kind } = feed;
        if (cause && !troubles.get(feed)) this.log.warn({ kind: kind.kind, cause }, "cannot follow a kind of policy");
        troubles.set(feed, cause);
      }
    }
  }

  /** A list that has begun may have missed what the caller is after, so only one that is yet to begin is shared. */
  catchUp(): Promise<void> {
    return (this.#nextCatchUp ??= pause(this.#caughtUpMs + CATCH_UP_PAUSE_MS - nowMs()).then(async () => {
      const askedMs = (this.#caughtUpMs = nowMs());
      const signal = AbortSignal.timeout(CATCH_UP_MS);
      const behind = () => this.#needed.filter(({ listedMs }) => listedMs < askedMs);
      this.#nextCatchUp = undefined;
      await this.#discover(this.#needed, true);
      while (behind().length > 0) {
        const failed = behind().find(({ trouble }) => trouble);
        if (failed) throw new Error(failed.trouble);
        await once(this.#events, "news", { signal });
      }
    }));
  }

  async #discover(feeds: readonly KindFeed[], mustList = false): Promise<void> {
    const ofGroup = async (group: string) => {
      const [askedMs, own] = [nowMs(), feeds.filter(({ kind }) => kind.group === group)];
      try {
        const served = await this.options.source.discover(group);
        for (const feed of own) {
          const kind = served.find((it) => it.kind === feed.kind.kind);
          // Only a watch that is told 404 puts a kind in doubt: discovery also falls short while a server starts.
          if (kind ?? !feed.served) feed.discovered(kind, askedMs, mustList);
          else if (mustList) feed.discovered(feed.served, askedMs, true);
        }
      } catch (error) {
        for (const feed of own) feed.trouble = messageOf(error);
      }
    };
    await Promise.all([...new Set(feeds.map(({ kind }) => kind.group))].map(ofGroup));
  }
}
