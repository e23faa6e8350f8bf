// One kind whose objects have reports: which of them change, and when all must be judged again.
import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { PlannedLink } from "../../engine/engine.ts";
import { stringifyJson } from "../../kube/json.ts";
import { qualifiedResource, type ServedKind, type StoredObject } from "../../kube/objects.ts";
import { settingsOf } from "../../plan/difference.ts";
import { tableName } from "../../snapshot/needs.ts";
import { FollowedKind, isLater, type Versioned } from "../jobs/followed-kind.ts";
import type { Site } from "../jobs/job.ts";
import { textOf } from "../wakes.ts";

/** For what no watch shows, such as live reads and exemptions that expire. */
const INTERVAL_MS = 3600_000;
const RETRY_MS = 10_000;
/** What policies read can change all the time, so such sweeps rest for much longer than they take. */
const REST = { leastMs: 5000, factor: 10 };

export class ScannedKind {
  /** The policies, by the version in which they want the objects, and by name. */
  judges: ReadonlyMap<string, ReadonlyMap<string, PlannedLink>> = new Map();
  readonly #followed: FollowedKind<Versioned>;
  #settings = "";
  #stops: (() => void)[] = [];
  #dueAtMs = 0;
  #restUntilMs = 0;
  #failure: string | undefined;

  constructor(
    private readonly site: Site,
    readonly served: ServedKind,
    onChange: (key: string) => void,
  ) {
    const factsOf = ({ metadata }: StoredObject) => ({ resourceVersion: metadata.resourceVersion ?? "" });
    this.#followed = new FollowedKind(site.source, served, { factsOf, onChange, onReady: () => this.sweepNow() });
  }

  get trouble(): string | undefined {
    return this.#followed.trouble ?? this.#failure;
  }

  get isDue(): boolean {
    return this.#followed.isReady && nowMs() >= this.#dueAtMs;
  }

  lacks(key: string): boolean {
    return this.#followed.isReady && !this.#followed.objects.has(key);
  }

  isCurrent({ metadata }: StoredObject): boolean {
    return !isLater(
      this.#followed.objects.get(textOf(metadata))?.resourceVersion ?? "",
      metadata.resourceVersion ?? "",
    );
  }

  follow(judges: ReadonlyMap<string, readonly PlannedLink[]>): void {
    const links = [...judges.values()].flat();
    const settings = stringifyJson(links.map(settingsOf));
    if (settings === this.#settings) return;
    this.#settings = settings;
    this.judges = new Map([...judges].map(([version, some]) => [version, new Map(some.map((it) => [it.name, it]))]));
    const needs = new Map(links.flatMap((link) => link.needs).map((need) => [tableName(need), need]));
    const sweepSoon = () => (this.#dueAtMs = Math.min(this.#dueAtMs, this.#restUntilMs));
    for (const stop of this.#stops) stop();
    this.#stops = [...needs.values()].map((need) => this.site.reader.onChange(need, sweepSoon));
    this.sweepNow();
  }

  sweepNow(): void {
    this.#dueAtMs = 0;
  }

  async sweep(take: (page: StoredObject[]) => Promise<void>): Promise<void> {
    const startedMs = nowMs();
    this.#dueAtMs = startedMs + INTERVAL_MS;
    this.#restUntilMs = startedMs + REST.leastMs;
    try {
      for await (const page of this.site.source.pages(this.served)) await take(page);
      this.#failure = undefined;
    } catch (error) {
      this.#failure = `cannot list ${qualifiedResource(this.served)}: ${messageOf(error)}`;
      this.#dueAtMs = nowMs() + RETRY_MS;
      return;
    }
    this.#restUntilMs = Math.max(this.#restUntilMs, nowMs() + (nowMs() - startedMs) * REST.factor);
    if (this.#dueAtMs > 0) this.#dueAtMs = Math.min(Math.max(this.#dueAtMs, this.#restUntilMs), nowMs() + INTERVAL_MS);
  }

  close(): void {
    for (const stop of this.#stops) stop();
    this.#followed.close();
  }
}
