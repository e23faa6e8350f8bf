// What the offline commands take from a real API server, or must do as it does.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { admit } from "../../src/simulator/admit.ts";
import { scratch } from "../recording/support.ts";
import { configMap, deployment, documents, engineWith, ON_MAPS, sluice } from "../simulator/support.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";

const OPEN = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const crd = (group, names, kind, openAPIV3Schema = OPEN, scope = "Namespaced") => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${kind.toLowerCase()}s.${group}` },
  spec: {
    group,
    scope,
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: names.map((name, at) => ({ name, served: true, storage: at === 0, schema: { openAPIV3Schema } })),
  },
});
const fields = (properties, more?) => ({ type: "object", properties, ...more });
const BUCKETS = crd(
  "example.com",
  ["v1", "v2"],
  "Bucket",
  fields({
    spec: fields(
      {
        public: { type: "boolean", default: true },
        note: { type: "string", nullable: true, default: "none" },
        rules: { type: "array", items: fields({ days: { type: "integer", default: 7 } }) },
        free: OPEN,
      },
      { default: {} },
    ),
  }),
);

/** Refuses with the request, less what differs each time. */
const echo = `export default {
  rules: [
    { apiGroups: ["example.com"], apiVersions: ["v2"], resources: ["buckets"], operations: ["CREATE"] },
    { apiGroups: [""], apiVersions: ["v1"], resources: ["pods/exec"], operations: ["CONNECT"] },
    { apiGroups: [""], apiVersions: ["v1"], resources: ["pods/eviction"], operations: ["CREATE"] },
    { apiGroups: ["apps"], apiVersions: ["v1"], resources: ["deployments/scale"], operations: ["UPDATE"] },
  ],
  validate({ kind, resource, subResource, name, namespace, operation, object, oldObject }, { deny }) {
    const told = { kind, resource, subResource, name, namespace, operation, object, oldObject };
    deny(JSON.stringify(told, (key, value) => (key === "metadata" ? undefined : value)));
  },
};`;
const owner = pluginSource(`validate(_, { deny }) { deny("no owner"); }`, {
  ...ON_MAPS,
  objectSelector: { matchLabels: { exposure: "public" } },
});
const exposed = (name, home = "shop") => configMap(name, {}, { namespace: home, labels: { exposure: "public" } });
const web = deployment("web", pod().spec);
const MAPS = "/api/v1/namespaces/shop/configmaps";

let cluster, gateway;

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.apply([
    BUCKETS,
    crd("wgpolicyk8s.io", ["v1alpha2"], "PolicyReport"),
    crd("wgpolicyk8s.io", ["v1alpha2"], "ClusterPolicyReport", OPEN, "Cluster"),
    ...["shop", "gate"].map((name) => namespace(name)),
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default", namespace: "shop" } },
    pod(),
    web,
    ...["a", "b", "c"].map((name) => exposed(name)),
    exposed("own", "gate"),
  ]);
  const { kubeconfig } = cluster;
  gateway = await startGateway({ plugins: { echo, owner }, kubeconfig, register: true, args: ["--namespace", "gate"] });
  const probe = () => cluster.request("POST", `${MAPS}?dryRun=All`, exposed("z"));
  await vi.waitUntil(async () => (await probe()).status === 403, 60_000);
}, 180_000);

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

const echoed = (message) => JSON.parse(message.slice(message.indexOf("{")));

test("a custom resource gets its CRD's defaults and pruning, in the version that the rule names", async () => {
  const specs = [undefined, { public: null, note: null, rules: [{}, { days: 1, x: 1 }], free: { x: 1 }, x: 1 }];
  const buckets = specs.map((spec, at) => ({
    apiVersion: "example.com/v1",
    kind: "Bucket",
    metadata: { name: `b${at}`, namespace: "shop" },
    spec,
  }));
  const real = [];
  for (const bucket of buckets)
    real.push(
      echoed((await cluster.request("POST", "/apis/example.com/v1/namespaces/shop/buckets", bucket)).body.message),
    );
  expect(real[0].object).toMatchObject({ apiVersion: "example.com/v2", spec: { public: true } });
  const review = (flags, ...first) =>
    sluice(["review", ...flags, "--failures", "-o", "json", "-"], {
      plugins: { echo },
      input: documents(...first, ...buckets),
    });
  for (const { json } of await Promise.all([review(["--kubeconfig", cluster.kubeconfig]), review([], BUCKETS)]))
    expect(json.results.map(({ message }) => echoed(message))).toEqual(real);
});

const EVICTION = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: "web" } };
const SCALE = "/apis/apps/v1/namespaces/shop/deployments/web/scale";

test.each([
  [
    "exec",
    pod(),
    { command: ["sh"], stdin: true },
    "POST",
    "/api/v1/namespaces/shop/pods/web/exec?command=sh&stdin=true",
  ],
  ["eviction", pod(), undefined, "POST", "/api/v1/namespaces/shop/pods/web/eviction", EVICTION],
  ["scale", web, { spec: { replicas: 5 } }, "PATCH", SCALE, { spec: { replicas: 5 } }],
  ["scale", web, { spec: { replicas: 0 } }, "PATCH", SCALE, { spec: { replicas: 0 } }],
])("a request to %s is the API server's", async (subresource, manifest, body, ...call) => {
  const { message } = await admit(await engineWith({ plugins: { echo } }), manifest, { subresource, body });
  expect(echoed(message)).toEqual(echoed((await cluster.request(...call)).body.message));
});

/** A kubeconfig for a proxy of the cluster. `intercept` may edit the URL, or answer by itself and return true. */
async function proxied(intercept) {
  const server = http.createServer((request, reply) => {
    const url = new URL(cluster.url + request.url);
    if (intercept(url, reply)) return;
    const headers = { ...request.headers, authorization: `Bearer ${cluster.token}` };
    const onward = https.request(url, { method: request.method, headers, ca: cluster.ca });
    onward.on("response", (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers)));
    request.pipe(onward.on("error", () => reply.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
  config.clusters[0].cluster = { server: `http://127.0.0.1:${server.address().port}` };
  return `${scratch({ config })}/config`;
}

const audit = (kubeconfig, output = "json", plugins = { owner }) =>
  sluice(["audit", "--kubeconfig", kubeconfig, "-o", output], { plugins });
const failing = ({ json }) => json.results.map(({ name }) => name);
const fail = (reply, code) => reply.writeHead(code).end(JSON.stringify({ kind: "Status", code, message: "broken" }));

test("an audit outlasts a failing group and an expired token, and leaves out Sluice's own namespace", async () => {
  let expiries = 0;
  const kubeconfig = await proxied(({ pathname, searchParams }, reply) => {
    if (pathname.startsWith("/apis/example.com/")) return fail(reply, 500);
    if (pathname === "/api/v1/configmaps") searchParams.set("limit", "2");
    return searchParams.has("continue") && expiries++ === 0 && fail(reply, 410);
  });
  const unconcerned = await audit(kubeconfig);
  expect([unconcerned.code, failing(unconcerned), expiries > 1]).toEqual([1, ["a", "b", "c"], true]);
  const concerned = await audit(kubeconfig, "json", { owner, echo });
  expect([concerned.code, failing(concerned)]).toEqual([2, ["a", "b", "c"]]);
  expect(concerned.stderr).toBe("sluice: the audit is incomplete: the API group example.com: broken\n");
});

test("a lost connection gives a message, and no pass", async () => {
  const kubeconfig = await proxied(({ pathname }, reply) => pathname.includes("configmaps") && reply.destroy());
  const review = sluice(["review", "--kubeconfig", kubeconfig, "-"], {
    plugins: { owner },
    input: documents(exposed("a")),
  });
  for (const { code, stderr } of await Promise.all([audit(kubeconfig), review]))
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^sluice: .*the cluster cannot be read: .*\n$/)]);
});

test("applying the reports again clears a failure that no policy selects any more", async () => {
  async function publish(plugins?) {
    const { stdout: input } = await audit(cluster.kubeconfig, "policyreport", plugins);
    expect(await cluster.kubectl(["apply", "-f", "-"], { input })).toMatchObject({ code: 0 });
    const { items } = (await cluster.request("GET", "/apis/wgpolicyk8s.io/v1alpha2/policyreports")).body;
    return items.flatMap(({ summary, scope }) => (summary.fail > 0 ? scope.name : [])).sort();
  }
  expect(await publish()).toEqual(["a", "b", "c"]);
  await gateway.stop();
  await cluster.kubectl(["delete", "validatingwebhookconfigurations", "--all"]);
  await expect.poll(async () => (await cluster.request("PUT", `${MAPS}/a`, configMap("a"))).status).toBe(200);
  expect(await publish()).toEqual(["b", "c", "own"]);
  expect(await publish({ echo })).toEqual([]);
});
