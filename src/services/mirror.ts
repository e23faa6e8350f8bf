import { EventEmitter, once } from "node:events";
import { InputError } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import type { Change, ClusterSource } from "../cluster/api.ts";
import { groupOf, type KindRef, type ListOptions, type StoredObject, type UserInfo } from "../kube/objects.ts";
import type { Action } from "../kube/rbac.ts";
import type { SnapshotMemory } from "../snapshot/memory.ts";
import { mergeNeeds, tableName, type KindNeed } from "../snapshot/needs.ts";
import { SnapshotFull } from "../snapshot/space.ts";
import { SnapshotWriter } from "../snapshot/writer.ts";
import type { ClusterCalls } from "./cluster-calls.ts";
import { Feed, type FeedOptions } from "./mirror/feed.ts";
import type { FunctionOf } from "./mirror/held-index.ts";
import { layoutOf, reportOf, shortfallOf, type SnapshotReport } from "./mirror/report.ts";
import { outgrowerAmong } from "./mirror/room.ts";
import { writeThrough } from "./mirror/write-through.ts";
import { createLookupStore } from "./lookups.ts";

export type { SnapshotReport };

const SYNC_TIMEOUT_MS = 120_000;

export interface SnapshotSettings {
  readonly maxMiB: number;
  readonly maxStaleSeconds: number;
}

export interface MirrorOptions {
  readonly source: ClusterSource;
  readonly log: Logger;
  readonly maxStaleSeconds: number;
  /** Ends every watch. */
  readonly signal: AbortSignal;
}

/** Mirrors a cluster into the snapshot, and makes the plugins' live calls. It emits `change` with each new layout. */
export class Mirror extends EventEmitter<{ change: [] }> implements ClusterCalls {
  readonly #lookups = createLookupStore();
  readonly recall = this.#lookups.recall;
  readonly remember = this.#lookups.remember;
  readonly #feeds = new Map<string, Feed>();
  readonly #source: ClusterSource;
  readonly #writer: SnapshotWriter;
  readonly #feedOptions: FeedOptions;
  #maxStaleSeconds: number;

  constructor(memory: SnapshotMemory, { source, log, maxStaleSeconds, signal }: MirrorOptions) {
    super();
    this.setMaxListeners(0);
    this.#source = source;
    this.#writer = new SnapshotWriter(memory);
    this.#maxStaleSeconds = maxStaleSeconds;
    this.#feedOptions = {
      source,
      log,
      writer: this.#writer,
      maxStaleSeconds: () => this.#maxStaleSeconds,
      onLayout: () => this.#publish(),
      onGrowth: () => this.#keepLimit(),
    };
    signal.addEventListener("abort", () => this.#feeds.forEach((feed) => feed.stop()));
  }

  configure({ maxMiB, maxStaleSeconds }: SnapshotSettings): void {
    const { space } = this.#writer;
    const hasGrown = maxMiB * 2 ** 20 > space.maxBytes;
    space.maxBytes = maxMiB * 2 ** 20;
    this.#maxStaleSeconds = maxStaleSeconds;
    this.#keepLimit();
    if (hasGrown) this.#feeds.forEach((feed) => feed.refill());
  }

  /** From now on the snapshot holds this and no more. */
  hold(needs: readonly KindNeed[], functionOf: FunctionOf): void {
    const merged = mergeNeeds(needs);
    const dropped = [...this.#feeds].filter(([name]) => !merged.has(name));
    for (const [name, feed] of dropped) if (this.#feeds.delete(name)) feed.close();
    if (dropped.length > 0) this.#publish();
    for (const [name, need] of merged) {
      const held = this.#feeds.get(name);
      if (JSON.stringify(held?.need) === JSON.stringify(need)) continue;
      const feed = held ?? new Feed(need, functionOf, this.#feedOptions);
      this.#feeds.set(name, feed);
      feed.hold(need, functionOf);
    }
    if (dropped.length > 0) this.#feeds.forEach((feed) => feed.refill());
  }

  /** Until the first table goes stale, unless the API server confirms it. */
  get staleInMs(): number {
    return Math.min(...Array.from(this.#feeds.values(), (feed) => feed.staleInMs));
  }

  /** Also notices staleness, so it must be called regularly. */
  report(): SnapshotReport {
    const feeds = [...this.#feeds.values()];
    for (const feed of feeds) feed.checkAge();
    const live = feeds.flatMap(({ store }) => store.table.logs).reduce((sum, log) => sum + log.liveBytes, 0);
    const tables = feeds.map((feed) => reportOf(feed, this.#source.live));
    return { tables, bytes: { live, resident: this.#writer.space.residentBytes } };
  }

  /** Why these needs, by default all that are held, cannot be judged on. */
  faults(needs = this.#needs()): string[] {
    return [...new Set(this.#shortfalls(needs).map(({ fault }) => fault))];
  }

  /** Resolves once each need is met, or is known to be out of reach. */
  async settled(needs: readonly KindNeed[], signal?: AbortSignal): Promise<void> {
    while (this.#shortfalls(needs).some(({ isComing }) => isComing)) await once(this, "change", { signal });
  }

  /** For a command that must read the whole snapshot or stop. */
  async synced(): Promise<void> {
    // On a time-out the faults name the kinds that are still syncing.
    await this.settled(this.#needs(), AbortSignal.timeout(SYNC_TIMEOUT_MS)).catch(() => undefined);
    const faults = this.faults();
    if (faults.length > 0) throw new InputError(`the cluster cannot be read: ${faults.join("; ")}`);
  }

  get(kind: KindRef, name: string, namespace?: string) {
    return this.#source.get(kind, name, namespace);
  }

  async list(kind: KindRef, options?: ListOptions) {
    const pages: StoredObject[][] = [];
    for await (const page of this.#source.pages(kind, options)) pages.push(page);
    return pages.flat();
  }

  write(kind: KindRef, change: Change) {
    const [resource] = kind.resource.split("/");
    const watching = [...this.#feeds.values()].filter(
      ({ need }) =>
        this.#source.live && need.resource === resource && groupOf(need.apiVersion) === groupOf(kind.apiVersion),
    );
    const write = () => this.#source.write(kind, change);
    return watching.reduce((inner, feed) => () => writeThrough(feed, change, inner), write)();
  }

  reviewAccess(user: UserInfo, action: Action) {
    return this.#source.reviewAccess(user, action);
  }

  discover(group: string) {
    return this.#source.discover(group);
  }

  #needs(): readonly KindNeed[] {
    return Array.from(this.#feeds.values(), ({ need }) => need);
  }

  #shortfalls(needs: readonly KindNeed[]) {
    return needs.flatMap((need) => shortfallOf(need, this.#feeds.get(tableName(need))) ?? []);
  }

  #publish(): void {
    this.#writer.publishLayout(Array.from(this.#feeds.values(), layoutOf));
    this.emit("change");
  }

  #keepLimit(): void {
    const { space } = this.#writer;
    while (space.heldBytes > space.maxBytes) {
      const feed = outgrowerAmong([...this.#feeds.values()], space.heldBytes - space.maxBytes);
      if (!feed) return;
      feed.shed(new SnapshotFull().message);
    }
  }
}
