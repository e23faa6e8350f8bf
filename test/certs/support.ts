import { once } from "node:events";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { connect } from "../../src/cluster/connect.ts";
import { createLogger } from "../../src/base/log.ts";

export const log = createLogger("silent");

/** Aborts when the test ends. */
export function testController() {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  return controller;
}

/** An HTTPS webhook that allows everything, with a handshake for every call. */
export async function startWebhook() {
  const server = createServer(async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request);
    webhook.calls++;
    response.writeHead(200, { "content-type": "application/json", connection: "close" });
    response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, allowed: true } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const webhook = { calls: 0, port, serve: ({ cert, key }) => server.setSecureContext({ cert, key }) };
  return webhook;
}

/** A client that holds these RBAC rules and no others. */
export async function clientWith(cluster, name, rules) {
  const [apiVersion, metadata] = ["rbac.authorization.k8s.io/v1", { name }];
  const subjects = [{ kind: "ServiceAccount", name, namespace: "default" }];
  await cluster.request("POST", `/apis/${apiVersion}/clusterroles`, { metadata, rules });
  const roleRef = { kind: "ClusterRole", name };
  await cluster.request("POST", `/apis/${apiVersion}/clusterrolebindings`, { metadata, subjects, roleRef });
  return connect({ kubeconfig: cluster.kubeconfigFor(await cluster.tokenFor("default", name)), log });
}

export function counting(client) {
  const counted = { ...client, reads: 0, writes: 0 };
  counted.call = (method, ...rest) => (counted[method === "GET" ? "reads" : "writes"]++, client.call(method, ...rest));
  return counted;
}

export const hook = (resources, more = {}) => ({
  phase: "validate",
  id: "default",
  path: "/validate/default",
  isTrial: false,
  exemptions: [],
  settings: {},
  writes: false,
  rules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources }],
  ...more,
});

/** What a registrar is told by a replica that is alone. */
export const wanted = (hooks, caBundle?) => ({
  hooks,
  caBundle,
  layout: { digest: "0".repeat(12), hooks: {} },
  isShared: true,
});
