// Keeps a sink in step with one kind: list, then watch, resuming for as long as the server's history allows.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { ApiError, isApiError } from "../kube/api-error.ts";
import { groupOf, type KindPart, qualifiedResource, type ServedKind, type StoredObject } from "../kube/objects.ts";
import type { Logger } from "../base/log.ts";
import { statusError } from "./answers.ts";
import type { ApiClient, WatchOptions, WatchSink } from "./api.ts";
import { acceptMetadata, listPages, withType } from "./list.ts";
import { resourcePath, withQuery } from "./paths.ts";
import { selectorText } from "../kube/selectors.ts";
import { discoverGroup } from "./discovery.ts";

const FIRST_BACKOFF_MS = 400;
const MAX_BACKOFF_MS = 10_000;
/** For a kind that is absent or forbidden, which costs the server little to say. All ask together, to wake the thread once. */
const RECHECK_MS = 4_000;
/** How long past `timeoutSeconds` a peer may stay silent before it counts as dead. */
const GRACE_MS = 5_000;
/** A quiet kind shows that it is current only when a watch ends, so the first one after a failure is short. */
const RECOVERY_SECONDS = 2;
const SHORTEST_WATCH_MS = 900;

interface WatchEvent {
  type: string;
  object: StoredObject;
}

export class KindWatch {
  /** Where to resume. `undefined` calls for a list. */
  #version: string | undefined;
  #holdsObjects = false;
  #interrupted = false;
  #failures = 0;
  readonly #part: { namespace?: string; labelSelector: string };

  constructor(
    private readonly client: ApiClient,
    private readonly kind: KindPart,
    private readonly sink: WatchSink,
    private readonly options: WatchOptions,
    private readonly log: Logger,
  ) {
    this.#part = { namespace: kind.namespace, labelSelector: selectorText(kind.selector) };
  }

  async run(): Promise<void> {
    const { signal } = this.options;
    while (!signal.aborted) {
      try {
        if (this.#version === undefined || (this.#interrupted && (await this.#historyWasLost()))) await this.#list();
        await this.#follow();
      } catch (error) {
        if (signal.aborted) return;
        const delayMs = this.#recover(await this.#explained(error));
        this.log.debug({ resource: qualifiedResource(this.kind), cause: messageOf(error), delayMs }, "watch ended");
        await sleep(delayMs, undefined, { signal }).catch(() => {});
      }
    }
  }

  async #list(): Promise<void> {
    this.#version = undefined;
    let version = "";
    let list: ReturnType<WatchSink["replace"]> | undefined;
    for await (const page of listPages(this.client, this.kind, { ...this.options, ...this.#part })) {
      (list ??= this.sink.replace()).add(page.objects);
      version = page.resourceVersion;
      await this.sink.backlog?.();
    }
    if (!version) throw new Error("the list has no resourceVersion, so the kind cannot be watched");
    list?.commit();
    this.#holdsObjects = true;
    this.#interrupted = false;
    this.#version = version;
    this.sink.fresh();
  }

  /** After etcd is restored from a backup our version lies in the future, and a watch from there would stay silent. */
  async #historyWasLost(): Promise<boolean> {
    const query = { namespace: this.kind.namespace, limit: 1, metadataOnly: true, signal: this.options.signal };
    const { value } = await listPages(this.client, this.kind, query).next();
    const [now, ours] = [value?.resourceVersion ?? "", this.#version ?? ""];
    return /^\d+$/.test(now) && /^\d+$/.test(ours) && BigInt(now) < BigInt(ours);
  }

  async #follow(): Promise<void> {
    const { metadataOnly, signal } = this.options;
    const timeoutSeconds = Math.ceil(
      Math.min(this.options.timeoutSeconds, this.#interrupted ? RECOVERY_SECONDS : Infinity),
    );
    const resourceVersion = this.#version;
    const { namespace, labelSelector } = this.#part;
    const query = { watch: true, allowWatchBookmarks: true, labelSelector, resourceVersion, timeoutSeconds };
    const accept = metadataOnly ? acceptMetadata("PartialObjectMetadata") : undefined;
    const timeoutMs = timeoutSeconds * 1000 + GRACE_MS;
    const startedAt = performance.now();
    const path = withQuery(resourcePath(this.kind, { namespace }), query);
    // The last call's socket is free again only in the next turn, and a new one costs a TLS handshake.
    await nextTurn();
    const events = await this.client.stream(path, { accept, signal, timeoutMs });
    for await (const event of events) {
      signal.throwIfAborted();
      this.#apply(event as WatchEvent);
      this.#confirm();
      await this.sink.backlog?.();
    }
    const lastedMs = performance.now() - startedAt;
    // Bookmarks are not promised. A server that held the watch for its whole time and ended it properly had no more to say.
    if (lastedMs >= timeoutSeconds * SHORTEST_WATCH_MS) this.#confirm();
    else if (lastedMs < SHORTEST_WATCH_MS && this.#version === resourceVersion)
      throw new Error("the watch ended at once");
    else this.#interrupted = true;
  }

  #apply({ type, object }: WatchEvent): void {
    if (type === "ERROR") throw statusError(object, Number(object.code) || 500, "the watch failed");
    const version = object?.metadata?.resourceVersion;
    if (!version) throw new Error("the watch sent something that is not an event");
    if (type === "ADDED" || type === "MODIFIED") this.sink.put(withType(this.kind, object));
    else if (type === "DELETED") this.sink.delete(withType(this.kind, object));
    else if (type !== "BOOKMARK") throw new Error("the watch sent an event of an unknown type");
    this.#version = version;
  }

  #confirm(): void {
    this.#failures = 0;
    this.#interrupted = false;
    this.sink.fresh();
  }

  /** A cluster-scoped kind is not found in a namespace either, and must not pass for an absent one. */
  async #explained(error: unknown): Promise<unknown> {
    if (!this.kind.namespace || !isApiError(error, 404)) return error;
    const isClusterScoped = ({ resource, namespaced }: ServedKind) => resource === this.kind.resource && !namespaced;
    return discoverGroup(this.client, groupOf(this.kind.apiVersion)).then(
      (kinds) => (kinds.some(isClusterScoped) ? new ApiError("the kind has no namespaces", 403, "Forbidden") : error),
      (failure: unknown) => failure,
    );
  }

  /** Tells the sink, and returns how long to wait. */
  #recover(error: unknown): number {
    const { code, retryAfterSeconds = 0 } = isApiError(error) ? error : { code: 0 };
    const jittered = (ms: number) => Math.round(Math.max(retryAfterSeconds * 1000, ms * (0.5 + Math.random() / 2)));
    this.#interrupted = true;
    if (code === 404 || code === 410) this.#version = undefined;
    if (code === 404 && this.#holdsObjects) {
      // The deletions that went with the CRD may have been missed.
      this.sink.replace().commit();
      this.#holdsObjects = false;
    }
    if (code === 404 || code === 403) {
      this.sink.trouble(code === 404 ? "absent" : "forbidden", messageOf(error));
      return Math.max(retryAfterSeconds * 1000, Math.ceil(RECHECK_MS - (performance.now() % RECHECK_MS)));
    }
    // History that has expired is routine, unless listing again did not help.
    const isRepeat = this.#failures > 0;
    if (code !== 410 || isRepeat) this.sink.trouble("failed", messageOf(error), isRepeat && code !== 0);
    return jittered(Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** this.#failures++));
  }
}
