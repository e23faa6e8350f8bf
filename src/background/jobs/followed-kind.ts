// A watch that keeps only a few facts about each object.
import type { ClusterSource, WatchSink } from "../../cluster/api.ts";
import { qualifiedResource, type KindPart, type StoredObject } from "../../kube/objects.ts";
import { textOf } from "../wakes.ts";

const WATCH_SECONDS = 300;

export interface Versioned {
  readonly resourceVersion: string;
}

/** The versions of one resource are numbers that grow. */
export const isLater = (left: string, right: string) =>
  left.length === right.length ? left > right : left.length > right.length;

export interface Following<Facts> {
  /** `undefined` leaves the object out. */
  readonly factsOf: (object: StoredObject) => Facts | undefined;
  readonly isWhole?: boolean;
  /** Not for the objects of the first list. */
  readonly onChange: (key: string, now: Facts | undefined, before: Facts | undefined) => void;
  /** The first list is in, or the first since the kind could not be read. */
  readonly onReady: () => void;
}

export class FollowedKind<Facts extends Versioned> {
  /** By `namespace/name`. */
  objects = new Map<string, Facts>();
  isReady = false;
  trouble: string | undefined;
  readonly #closing = new AbortController();
  #hasListed = false;

  constructor(
    source: ClusterSource,
    readonly kind: KindPart,
    private readonly following: Following<Facts>,
  ) {
    const options = { metadataOnly: !following.isWhole, timeoutSeconds: WATCH_SECONDS, signal: this.#closing.signal };
    source.watch(kind, this.#sink(), options);
  }

  /** For the answer to a write, which may come before its event or after. */
  note(object: StoredObject): void {
    this.#set(object, this.#factsOf(object));
  }

  close(): void {
    this.#closing.abort();
  }

  /** Copies, since a string from a page keeps that page's text alive. */
  #factsOf(object: StoredObject): Facts | undefined {
    return structuredClone(this.following.factsOf(object));
  }

  #set({ metadata }: StoredObject, facts: Facts | undefined): [string, Facts | undefined] | undefined {
    const key = structuredClone(textOf(metadata));
    const before = this.objects.get(key);
    if (before ? !isLater(metadata.resourceVersion ?? "", before.resourceVersion) : !facts) return undefined;
    if (facts) this.objects.set(key, facts);
    else this.objects.delete(key);
    return [key, before];
  }

  #change(object: StoredObject, facts: Facts | undefined): void {
    const changed = this.#set(object, facts);
    if (changed) this.following.onChange(changed[0], facts, changed[1]);
  }

  #replace(listed: Map<string, Facts>): void {
    const [old, isFirst] = [this.objects, !this.#hasListed];
    [this.objects, this.#hasListed] = [listed, true];
    if (isFirst) return;
    for (const key of new Set([...old.keys(), ...listed.keys()])) {
      const [now, before] = [listed.get(key), old.get(key)];
      if (now?.resourceVersion !== before?.resourceVersion) this.following.onChange(key, now, before);
    }
  }

  #sink(): WatchSink {
    return {
      replace: () => {
        const listed = new Map<string, Facts>();
        const add = (object: StoredObject, facts = this.#factsOf(object)) =>
          facts && listed.set(structuredClone(textOf(object.metadata)), facts);
        return { add: (page) => page.forEach((it) => add(it)), commit: () => this.#replace(listed) };
      },
      put: (object) => this.#change(object, this.#factsOf(object)),
      delete: (object) => this.#change(object, undefined),
      fresh: () => {
        const wasReady = this.isReady;
        [this.isReady, this.trouble] = [true, undefined];
        if (!wasReady) this.following.onReady();
      },
      trouble: (why, cause) => {
        const resource = qualifiedResource(this.kind);
        this.trouble =
          why === "absent" ? `the cluster does not serve ${resource}` : `cannot watch ${resource}: ${cause}`;
        if (why !== "failed") this.isReady = false;
      },
    };
  }
}
