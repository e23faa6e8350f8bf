import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { resourcePath } from "../cluster/paths.ts";
import { equalJson } from "../kube/json.ts";
import type { KindRef, StoredObject } from "../kube/objects.ts";

export type Outcome = "created" | "updated" | "settled";

/** From the live object, or a blank one, to what it should be. It must leave its argument as it is. */
export type Edit<T> = (live: T) => T;

const CALL_TIMEOUT_MS = 10_000;

/**
 * The function returned makes one cluster-scoped object so: in place, and with no write once it is settled.
 * It throws a 409 where somebody else wrote at the same time.
 */
export function keepObject<T extends StoredObject>(client: ApiClient, kind: KindRef, name: string) {
  const collection = resourcePath(kind);
  const path = resourcePath(kind, { name });
  const blank = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name } } as T;
  let written: { resourceVersion: string | undefined; wanted: T } | undefined;

  return async (edit: Edit<T>, signal: AbortSignal): Promise<Outcome> => {
    const call = { signal, timeoutMs: CALL_TIMEOUT_MS };
    const live = await ifPresent(client.call<T>("GET", path, call));
    const body = edit(live ?? blank);
    if (live && equalJson(body, live)) return "settled";
    // The server may drop or default a field that it was sent. Sending the same again would change nothing.
    if (live && written?.resourceVersion === live.metadata.resourceVersion && equalJson(body, written?.wanted)) {
      return "settled";
    }
    const stored = await client.call<T>(live ? "PUT" : "POST", live ? path : collection, { ...call, body });
    written = { resourceVersion: stored.metadata.resourceVersion, wanted: edit(stored) };
    return live ? "updated" : "created";
  };
}
