import type { HookPlan } from "../admission/hooks.ts";
import type { Logger } from "../base/log.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { resourcePath } from "../cluster/paths.ts";
import { isApiError } from "../kube/api-error.ts";
import { equalJson } from "../kube/json.ts";
import type { KindRef, StoredObject } from "../kube/objects.ts";
import type { Layout } from "./layout.ts";
import type { Salvaged } from "./salvage.ts";

export type Outcome = "created" | "updated" | "settled";

export interface Desired {
  hooks: readonly HookPlan[];
  layout: Layout;
  /** Of the plan. */
  version?: number;
  /** Every live replica holds this layout. Until then, another that is registered stays. */
  isShared: boolean;
  /** For the paths of the webhooks that write. */
  secret: string;
  /** `undefined` leaves the field to an injector. */
  caBundle: string | undefined;
}

/** A cluster-scoped object that the registrar keeps. */
export interface Kept {
  readonly kind: KindRef;
  readonly name: string;
  /** From the live object, or a blank one, to what it should be. It must leave its arguments as they are. */
  edit(this: void, live: StoredObject, desired: Desired): StoredObject;
  /** Whether the live object is wrong in a field that no update may change. */
  mustReplace?(this: void, live: StoredObject): boolean;
  /** What to try in place of an object that the API server finds invalid. It must be less each time. */
  salvage?(this: void, rejected: StoredObject, message: string, desired: Desired): Salvaged | undefined;
}

const CALL_TIMEOUT_MS = 10_000;

/**
 * The function returned makes the object so: in place, and with no write once it is settled.
 * It throws a 409 where somebody else wrote at the same time.
 */
export function keepObject(client: ApiClient, { kind, name, edit, mustReplace, salvage }: Kept, log: Logger) {
  const collection = resourcePath(kind);
  const path = resourcePath(kind, { name });
  const blank = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name } };
  let written: { resourceVersion: string | undefined; wanted: StoredObject } | undefined;

  return async (desired: Desired, signal: AbortSignal): Promise<Outcome> => {
    const call = { signal, timeoutMs: CALL_TIMEOUT_MS };
    let live = await ifPresent(client.call<StoredObject>("GET", path, call));
    if (live && mustReplace?.(live)) {
      await ifPresent(client.call("DELETE", path, { ...call, body: { preconditions: { uid: live.metadata.uid } } }));
      live = undefined;
    }
    const body = edit(live ?? blank, desired);
    if (live && equalJson(body, live)) return "settled";
    // The server may drop or default a field that it was sent. Sending the same again would change nothing.
    if (live && written?.resourceVersion === live.metadata.resourceVersion && equalJson(body, written?.wanted)) {
      return "settled";
    }
    const store = (object: StoredObject): Promise<StoredObject> =>
      client
        .call<StoredObject>(live ? "PUT" : "POST", live ? path : collection, { ...call, body: object })
        .catch((error: unknown) => {
          if (!isApiError(error, 422)) throw error;
          const less = salvage?.(object, error.message, desired);
          if (!less) throw error;
          const { plugins, consequence } = less;
          log.error({ plugins, cause: error.message }, `the API server rejects a webhook, so ${consequence}`);
          return store(less.body);
        });
    const stored = await store(body);
    written = { resourceVersion: stored.metadata.resourceVersion, wanted: edit(stored, desired) };
    return live ? "updated" : "created";
  };
}
