// Lets a loop that polls one object rest while a watch shows that nothing happens to it.
import { Bell } from "../base/bell.ts";
import { pause } from "../base/retry.ts";
import type { KindRef } from "../kube/objects.ts";
import type { ApiClient } from "./api.ts";
import { acceptMetadata } from "./list.ts";
import { resourcePath, withQuery, type Address } from "./paths.ts";

const WATCH_SECONDS = 300;
const RETRY_MS = 10_000;
/** A watch can die unnoticed. */
const LONGEST_REST_MS = 15_000;

export class Alarm extends Bell {
  #isWatching = false;

  constructor(
    client: ApiClient,
    kind: Pick<KindRef, "apiVersion" | "resource">,
    address: Address,
    signal: AbortSignal,
  ) {
    super();
    const query = { watch: true, fieldSelector: `metadata.name=${address.name}`, timeoutSeconds: WATCH_SECONDS };
    void this.#watch(client, withQuery(resourcePath(kind, { namespace: address.namespace }), query), signal);
  }

  /** Resolves at once if there is no watch. */
  override rest(ms = LONGEST_REST_MS): Promise<void> {
    if (!this.#isWatching) this.ring();
    return super.rest(Math.min(ms, LONGEST_REST_MS));
  }

  async #watch(client: ApiClient, path: string, signal: AbortSignal): Promise<void> {
    const options = { accept: acceptMetadata("PartialObjectMetadata"), signal, timeoutMs: (WATCH_SECONDS + 5) * 1000 };
    for (; !signal.aborted; await pause(RETRY_MS, signal)) {
      try {
        const events = await client.stream(path, options);
        this.#isWatching = true;
        this.ring();
        for await (const _ of events) this.ring();
      } catch {
        // The loop polls meanwhile, and reports what it meets.
      }
      this.#isWatching = false;
      this.ring();
    }
  }
}
