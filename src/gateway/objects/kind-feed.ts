// Follows one kind of policy object, in whichever version the cluster serves it.
import { nowMs } from "../../base/clock.ts";
import type { ClusterSource, WatchSink } from "../../cluster/api.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { titleOf } from "../../plan/documents/gather.ts";
import type { FollowedKind } from "../../plan/objects/kinds.ts";

const LONGEST_WATCH_SECONDS = 60;

export interface KindFeedOptions {
  readonly source: ClusterSource;
  readonly maxStaleSeconds: number;
  readonly put: (object: StoredObject, kind: ServedKind) => void;
  readonly remove: (title: string) => void;
  /** A list has ended, well or badly. */
  readonly onNews: () => void;
}

export class KindFeed {
  /** `undefined` while the cluster lacks the kind, or its version is in doubt. */
  served: ServedKind | undefined;
  /** When the list that it builds on began. */
  listedMs = -Infinity;
  trouble: string | undefined;
  #freshMs = -Infinity;
  #titles = new Set<string>();
  #watch: AbortController | undefined;

  constructor(
    readonly kind: FollowedKind,
    private readonly options: KindFeedOptions,
  ) {}

  get fault(): string | undefined {
    const { source, maxStaleSeconds } = this.options;
    const isStale = source.live && nowMs() - this.#freshMs > maxStaleSeconds * 1000;
    const state = this.listedMs === -Infinity ? "not listed yet" : isStale ? "stale" : undefined;
    return state && `${this.kind.resource}.${this.kind.group} is ${state}${this.trouble ? `: ${this.trouble}` : ""}`;
  }

  /** Takes what discovery has said of the kind, having been asked at that time. */
  discovered(served: ServedKind | undefined, askedMs: number, mustList: boolean): void {
    if (served && served.apiVersion === this.served?.apiVersion && !mustList) return;
    this.#watch?.abort();
    [this.served, this.trouble] = [served, undefined];
    if (!served) return this.#replace([], askedMs);
    const { signal } = (this.#watch = new AbortController());
    const timeoutSeconds = Math.min(LONGEST_WATCH_SECONDS, this.options.maxStaleSeconds / 3);
    this.options.source.watch(served, this.#sink(served, signal), { metadataOnly: false, timeoutSeconds, signal });
  }

  #replace(objects: readonly StoredObject[], listedMs: number): void {
    const { put, remove, onNews } = this.options;
    const titles = new Set(objects.map(titleOf));
    for (const title of this.#titles) if (!titles.has(title)) remove(title);
    for (const object of objects) put(object, this.served as ServedKind);
    [this.#titles, this.listedMs, this.#freshMs] = [titles, listedMs, nowMs()];
    onNews();
  }

  #sink(served: ServedKind, signal: AbortSignal): WatchSink {
    const { put, remove, onNews } = this.options;
    const startedMs = nowMs();
    let listed: StoredObject[] | undefined;
    return {
      replace() {
        const objects: StoredObject[] = [];
        return { add: (page) => void objects.push(...page), commit: () => (listed = objects) };
      },
      put: (object) => {
        this.#titles.add(titleOf(object));
        put(object, served);
      },
      delete: (object) => {
        this.#titles.delete(titleOf(object));
        remove(titleOf(object));
      },
      // A watch also commits an empty list when its version is no longer served. The policies must outlast that.
      fresh: () => {
        if (signal.aborted) return;
        [this.#freshMs, this.trouble] = [nowMs(), undefined];
        if (listed) this.#replace(listed, startedMs);
        listed = undefined;
      },
      trouble: (what, cause) => {
        if (signal.aborted) return;
        [this.trouble, listed] = [cause, undefined];
        if (what === "absent") {
          this.#watch?.abort();
          this.served = undefined;
        }
        onNews();
      },
    };
  }
}
