import { isApiError } from "../kube/api-error.ts";
import type { KindRef, StoredObject } from "../kube/objects.ts";
import type { ApiClient } from "./api.ts";
import { resourcePath, withQuery } from "./paths.ts";

/** So many objects of etcd's largest size, 1.5 MiB, still fit in one string, which holds 512 MiB. */
export const PAGE_SIZE = 250;

/** Just past the API server's own 60 s. */
const PAGE_TIMEOUT_MS = 65_000;

const MAX_FRUITLESS_RESTARTS = 3;

/** A copy, since a slice of a page's text would keep all of it in memory. */
const keyOf = ({ metadata }: StoredObject) => JSON.stringify([metadata.namespace, metadata.name]);

export interface ListQuery {
  namespace?: string;
  labelSelector?: string;
  limit?: number;
  metadataOnly?: boolean;
  signal?: AbortSignal;
}

interface List {
  metadata?: { resourceVersion?: string; continue?: string; remainingItemCount?: number };
  items?: StoredObject[] | null;
}

export const acceptMetadata = (as: string) => `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`;

/** Items of built-in lists have no type, and metadata-only objects have another. */
export function withType({ apiVersion, kind }: KindRef, object: StoredObject): StoredObject {
  const { apiVersion: _apiVersion, kind: _kind, ...fields } = object;
  return { apiVersion, kind, ...fields };
}

/** All pages are one consistent snapshot: no `resourceVersion` is sent, as `0` could be old and would not be paged. */
export async function* listPages(client: ApiClient, kind: KindRef, query: ListQuery, from?: string) {
  const { namespace, labelSelector, signal } = query;
  const accept = query.metadataOnly ? acceptMetadata("PartialObjectMetadataList") : undefined;
  let next = from;
  for (let wanted = query.limit ?? Infinity; wanted > 0;) {
    const limit = Math.min(wanted, PAGE_SIZE);
    const path = withQuery(resourcePath(kind, { namespace }), { labelSelector, limit, continue: next });
    const list = await client.call<List | undefined>("GET", path, { accept, signal, timeoutMs: PAGE_TIMEOUT_MS });
    // Anything else that answers 200 must not pass for an empty list.
    if (list?.items === undefined) throw new Error(`the answer for ${kind.resource} is not a list`);
    const objects = (list.items ?? []).slice(0, wanted).map((item) => withType(kind, item));
    yield { objects, resourceVersion: list.metadata?.resourceVersion ?? "" };
    wanted -= objects.length;
    next = list.metadata?.continue;
    if (!next) return;
  }
}

/** Outlasts its tokens, at the price of one snapshot: it goes on where the server offers, or else from the start. */
export async function* listToTheEnd(client: ApiClient, kind: KindRef, query: ListQuery) {
  const seen = new Set<string>();
  const { limit = Infinity } = query;
  for (let from: string | undefined, restarts = 0; ;) {
    try {
      for await (const { objects } of listPages(client, kind, query, from)) {
        const fresh = objects.filter((object) => !seen.has(keyOf(object))).slice(0, limit - seen.size);
        for (const object of fresh) seen.add(keyOf(object));
        if (fresh.length > 0) restarts = 0;
        yield fresh;
      }
      return;
    } catch (error) {
      if (!isApiError(error, 410) || ++restarts > MAX_FRUITLESS_RESTARTS) throw error;
      from = error.continueToken;
    }
  }
}

/** The server's own estimate, which costs one object's metadata. */
export async function countObjects(client: ApiClient, kind: KindRef, namespace?: string): Promise<number> {
  const path = withQuery(resourcePath(kind, { namespace }), { limit: 1 });
  const list = await client.call<List>("GET", path, { accept: acceptMetadata("PartialObjectMetadataList") });
  return (list.items?.length ?? 0) + (list.metadata?.remainingItemCount ?? 0);
}
