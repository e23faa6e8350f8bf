// Lists and watches of objects in memory, for sizes that a real API server would take a quarter of an hour to store.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { groupOf, type StoredObject } from "../../src/kube/objects.ts";

const COLLECTION = /^\/(?:api|apis\/([^/]+))\/[^/]+\/([^/]+)$/;

const collectionOf = ({ apiVersion = "", kind = "" }: StoredObject) =>
  `${groupOf(apiVersion)}/${kind.toLowerCase()}${kind.endsWith("s") ? "" : "s"}`;

export async function startStandIn(objects: readonly StoredObject[]) {
  const collections = new Map<string, string[]>();
  for (const object of objects) {
    const name = collectionOf(object);
    if (!collections.has(name)) collections.set(name, []);
    collections.get(name)?.push(JSON.stringify(object));
  }
  const watches = new Map<ServerResponse, string>();
  /** The event at each position has that version, plus one. */
  const history: { collection: string; line: string }[] = [];

  function list(collection: string, query: URLSearchParams): string {
    const items = collections.get(collection) ?? [];
    const from = Number(query.get("continue"));
    const to = from + (Number(query.get("limit")) || items.length);
    const metadata = { resourceVersion: "0", continue: to < items.length ? `${to}` : undefined };
    return `{"metadata":${JSON.stringify(metadata)},"items":[${items.slice(from, to).join()}]}`;
  }

  function watch(collection: string, query: URLSearchParams, response: ServerResponse): void {
    response.flushHeaders();
    for (const event of history.slice(Number(query.get("resourceVersion"))))
      if (event.collection === collection) response.write(event.line);
    watches.set(response, collection);
    setTimeout(() => watches.delete(response) && response.end(), Number(query.get("timeoutSeconds")) * 1000).unref();
  }

  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
    const [isCollection, group = "", resource] = COLLECTION.exec(pathname) ?? [];
    request.resume();
    if (resource === "subjectaccessreviews") response.end('{"status":{"allowed":false}}');
    else if (!isCollection || request.method !== "GET") response.writeHead(404).end();
    else if (searchParams.has("watch")) watch(`${group}/${resource}`, searchParams, response);
    else response.end(list(`${group}/${resource}`, searchParams));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    kubeconfig: {
      "current-context": "bench",
      contexts: [{ name: "bench", context: { cluster: "bench", user: "bench" } }],
      clusters: [{ name: "bench", cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } }],
      users: [{ name: "bench", user: {} }],
    },
    /** A later list has the objects as they were at first, and its watch then brings every change. */
    change(object: StoredObject): void {
      const metadata = { ...object.metadata, resourceVersion: `${history.length + 1}` };
      const line = `${JSON.stringify({ type: "MODIFIED", object: { ...object, metadata } })}\n`;
      const collection = collectionOf(object);
      history.push({ collection, line });
      for (const [response, watched] of watches) if (watched === collection) response.write(line);
    },
    changes: () => history.length,
    stop: () => server.close().closeAllConnections(),
  };
}
