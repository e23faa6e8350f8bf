// A cluster behind an API server.
import { setMaxListeners } from "node:events";
import { messageOf } from "../base/errors.ts";
import { isApiError } from "../kube/api-error.ts";
import { type KindRef, qualifiedResource, type StoredObject } from "../kube/objects.ts";
import type { Logger } from "../base/log.ts";
import type { ApiClient, Change, ClusterSource } from "./api.ts";
import { discoverAll, discoverGroup } from "./discovery.ts";
import { ifPresent } from "./if-present.ts";
import { countObjects, listToTheEnd } from "./list.ts";
import { isPathSegment, resourcePath, withQuery } from "./paths.ts";
import { KindWatch } from "./watch.ts";
import { selectorText } from "../kube/selectors.ts";

const ACCESS_REVIEWS = { apiVersion: "authorization.k8s.io/v1", resource: "subjectaccessreviews" };

/** The API server has no JSON media type for an apply. */
const APPLY_PATCH = "application/apply-patch+yaml";

/** A review waits for these calls, and none may last longer. */
const LOOKUP_TIMEOUT_MS = 30_000;

const isNamespace = (namespace: string | undefined) => !namespace || isPathSegment(namespace);

/** No object carries any other label, and in a selector its commas or operators would select something else. */
const isLabel = ([key, value]: [string, string]) =>
  /^[\w./-]+$/.test(key) && /^(?:[a-z\d](?:[\w.-]{0,61}[a-z\d])?)?$/i.test(value);

async function write(client: ApiClient, kind: KindRef, change: Change): Promise<StoredObject | undefined> {
  // A missing name must fail as an empty one does, or a delete would take the whole collection.
  const { name = "", namespace } = change.verb === "delete" ? change : change.object.metadata;
  if (change.verb === "delete") {
    const body = change.uid && { preconditions: { uid: change.uid }, propagationPolicy: "Background" };
    const answer = await ifPresent(
      client.call<StoredObject | undefined>("DELETE", resourcePath(kind, { namespace, name }), body ? { body } : {}),
    );
    return answer?.kind === "Status" ? undefined : answer;
  }
  const toCollection = change.verb === "create" && !kind.resource.includes("/");
  const path = resourcePath(kind, toCollection ? { namespace } : { namespace, name });
  if (change.verb === "patch") return client.call("PATCH", path, { body: change.object });
  const body = { apiVersion: kind.apiVersion, kind: kind.kind, ...change.object };
  if (change.verb === "apply") {
    const { fieldManager, force } = change;
    return client.call("PATCH", withQuery(path, { fieldManager, force }), { body, contentType: APPLY_PATCH });
  }
  return client.call(change.verb === "create" ? "POST" : "PUT", path, { body });
}

/** Closing the source ends its watches and closes the client. */
export function liveSource(client: ApiClient, log: Logger): ClusterSource {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const warnOfGroup = (group: string, error: unknown) =>
    log.warn({ group, cause: messageOf(error) }, "an API group is unavailable, so its kinds are left out");

  return {
    live: true,
    watch(kind, sink, options) {
      const signal = AbortSignal.any([options.signal, closing.signal]);
      new KindWatch(client, kind, sink, { ...options, signal }, log).run().catch((error: unknown) => {
        log.error({ resource: qualifiedResource(kind), cause: messageOf(error) }, "a watch has stopped for good");
      });
    },
    async get(kind, name, namespace) {
      if (!name || !isPathSegment(name) || !isNamespace(namespace)) return undefined;
      const path = resourcePath(kind, { namespace, name });
      return ifPresent(client.call("GET", path, { timeoutMs: LOOKUP_TIMEOUT_MS }));
    },
    count: (kind, namespace) => countObjects(client, kind, namespace),
    async *pages(kind, { namespace, labels = {}, selector, limit } = {}) {
      const wanted = Object.entries(labels);
      if (!isNamespace(namespace) || !wanted.every(isLabel)) return;
      const labelSelector = [{ matchLabels: labels }, selector].map(selectorText).filter(Boolean).join();
      let started = false;
      try {
        for await (const objects of listToTheEnd(client, kind, { namespace, labelSelector, limit })) {
          started = true;
          if (objects.length > 0) yield objects;
        }
      } catch (error) {
        if (started || !isApiError(error, 404)) throw error;
      }
    },
    write: (kind, change) => write(client, kind, change),
    async reviewAccess({ username: user, uid, groups, extra }, action) {
      if (!user && !groups?.length) return false;
      const { verb, path } = action;
      const asked = path === undefined ? { resourceAttributes: action } : { nonResourceAttributes: { verb, path } };
      const spec = { user, uid, groups, extra, ...asked };
      const body = { apiVersion: ACCESS_REVIEWS.apiVersion, kind: "SubjectAccessReview", spec };
      const options = { body, timeoutMs: LOOKUP_TIMEOUT_MS };
      const review = await client.call<{ status?: { allowed?: unknown } }>(
        "POST",
        resourcePath(ACCESS_REVIEWS),
        options,
      );
      return review.status?.allowed === true;
    },
    discover: (group, onFailure = warnOfGroup) =>
      group === undefined ? discoverAll(client, onFailure) : discoverGroup(client, group),
    close() {
      closing.abort();
      return client.close();
    },
  };
}
