// What a policy has read for each trigger, so that a change there is followed.
import { pause } from "../../base/retry.ts";
import { qualifiedResource, type KindRef, type StoredObject } from "../../kube/objects.ts";
import type { Cluster, LiveView, View } from "../../sdk/reads.ts";
import type { PlannedLink } from "../../engine/engine.ts";
import type { Site } from "../jobs/job.ts";
import type { Pace } from "../jobs/pace.ts";

/** What no watch shows is asked for again, which needs no right beyond that of the read. */
const POLL = { everyMs: 5000, costMs: 50 };

type Found = StoredObject | readonly StoredObject[] | undefined;

interface Source {
  readonly keys: Set<string>;
  poll?: { readonly ask: () => Promise<Found>; versions: string };
}

const idOf = (kind: KindRef, namespace = "", name = "") => `${qualifiedResource(kind)} ${namespace}/${name}`;

const versionsOf = (found: Found) =>
  [found ?? []]
    .flat()
    .map(({ metadata }) => metadata.resourceVersion)
    .join();

export class Sources {
  readonly #sources = new Map<string, Source>();
  readonly #idsByKey = new Map<string, Set<string>>();

  constructor(
    private readonly link: PlannedLink,
    { reader, signal }: Site,
    pace: Pace,
    private readonly wake: (key: string) => void,
  ) {
    for (const need of link.needs) {
      const stop = reader.onChange(need, (namespace, name) => {
        const ids = [idOf(need, namespace, name), idOf(need, namespace), idOf(need)];
        for (const id of name === undefined ? this.#sources.keys() : ids) this.#wake(this.#sources.get(id));
      });
      signal.addEventListener("abort", stop);
    }
    this.#poll(pace, signal).catch(() => undefined);
  }

  forget(key: string): void {
    for (const id of this.#idsByKey.get(key) ?? []) {
      const source = this.#sources.get(id);
      if (source?.keys.delete(key) && source.keys.size === 0) this.#sources.delete(id);
    }
    this.#idsByKey.delete(key);
  }

  /** Wakes the key once `ask` gives something else than `found`. */
  noteLive(key: string, id: string, ask: () => Promise<Found>, found: Found): void {
    const source = this.#note(key, `live ${id}`);
    // With what an earlier reader found, so that it too hears of the change.
    source.poll ??= { ask, versions: versionsOf(found) };
  }

  /** The cluster, noting what is read of it. */
  recording(key: string, cluster: Cluster): Cluster {
    const views = Object.entries(this.link.plugin.reads ?? {}).map(([alias, kind]): [string, View] => {
      const view = cluster[alias] as View;
      const get: View["get"] = (name, namespace) => (
        this.#note(key, idOf(kind, namespace, name)),
        view.get(name, namespace)
      );
      const list: View["list"] = (namespace) => (this.#note(key, idOf(kind, namespace)), view.list(namespace));
      return [
        alias,
        { ...view, ...this.#live(key, kind, view), get, list, of: (it) => this.#live(key, it, view.of(it)) },
      ];
    });
    return Object.fromEntries(views);
  }

  #live(key: string, kind: KindRef, view: LiveView): LiveView {
    const noted = async <T extends Found>(id: string, ask: () => Promise<T>) => {
      const found = await ask();
      this.noteLive(key, id, ask, found);
      return found;
    };
    return {
      fetch: (name, namespace) => noted(idOf(kind, namespace, name), () => view.fetch(name, namespace)),
      fetchList: (options) => noted(idOf(kind) + JSON.stringify(options), () => view.fetchList(options)),
    };
  }

  #note(key: string, id: string): Source {
    const source = this.#sources.get(id) ?? { keys: new Set<string>() };
    this.#sources.set(id, source);
    source.keys.add(key);
    this.#idsByKey.set(key, (this.#idsByKey.get(key) ?? new Set<string>()).add(id));
    return source;
  }

  /** Never at once, as the snapshot tells of a change in the middle of other work. */
  #wake(source: Source | undefined): void {
    for (const key of source?.keys ?? []) queueMicrotask(() => this.wake(key));
  }

  async #poll(pace: Pace, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      for (const source of Array.from(this.#sources.values())) {
        const { poll } = source;
        if (!poll) continue;
        await pace.turn(POLL.costMs);
        if (signal.aborted) return;
        const versions = await poll.ask().then(versionsOf, () => poll.versions);
        if (versions !== poll.versions) this.#wake(source);
        poll.versions = versions;
      }
      await pause(POLL.everyMs, signal);
    }
  }
}
