// Reads that are limited to namespaces or by a selector, with only the rights that `manifests` gives them.
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { startCluster } from "../support/cluster.ts";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";
import { namespace, pod } from "../support/plugins.ts";

const reader = `const maps = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
const names = (all) => all.map(({ metadata }) => metadata.namespace + "/" + metadata.name).join();
export default {
  rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] }],
  reads: {
    maps: {
      ...maps,
      namespaces: ["b", "a"],
      selector: { matchExpressions: [{ key: "tier", operator: "In", values: ["gold", "silver"] }] },
      indexes: { all: () => ["all"] },
    },
  },
  async validate({ name, namespace }, { cluster: { maps }, deny }) {
    const found = await maps.getOrFetch(name, namespace);
    deny([names(maps.list()), names(maps.byIndex("all", "all")), names(await maps.fetchList()), Boolean(found)].join(" "));
  },
};`;

const map = (place, name, tier) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: place, labels: { tier } },
});
let cluster;
let gateway;
let manifests;

beforeAll(async () => {
  const folder = folderWith({
    "sluice.json": { version: 1, plugins: [{ name: "reader", module: "reader.mjs" }] },
    "reader.mjs": reader,
  });
  const { stdout } = await runSluice([
    "manifests",
    "--config",
    join(folder, "sluice.json"),
    "--namespace",
    "gate",
    "--image",
    "sluice",
  ]).ended;
  manifests = parseAllDocuments(stdout).map((it) => it.toJS());
  cluster = await startCluster();
  await cluster.apply(["a", "b", "c", "gate"].map((name) => namespace(name)));
  await cluster.apply(manifests.filter(({ kind }) => /Role|ServiceAccount/.test(kind)));
  await cluster.apply([
    map("a", "one", "gold"),
    map("a", "plain", "tin"),
    map("b", "two", "silver"),
    map("c", "three", "gold"),
  ]);
  gateway = await startGateway({
    kubeconfig: cluster.kubeconfigFor(await cluster.tokenFor("gate", "sluice")),
    plugins: { reader },
  });
});

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

const answer = async (place, name) =>
  (await gateway.review("/validate", { namespace: place, object: pod(name) })).message;

test("the rights are those of two namespaces", () => {
  const granting = manifests.filter(({ rules }) => rules?.some(({ resources }) => resources?.includes("configmaps")));
  expect(granting.map(({ kind, metadata }) => `${kind} ${metadata.namespace}`)).toEqual(["Role a", "Role b"]);
});

test("the snapshot and live reads see the same part, and follow labels", async () => {
  expect(await answer("a", "one")).toContain("a/one,b/two a/one,b/two a/one,b/two true");
  expect(await answer("a", "plain")).toMatch(/false$/);
  await cluster.apply([map("a", "one", "tin"), map("a", "plain", "gold")]);
  await expect.poll(() => answer("a", "one")).toContain("a/plain,b/two a/plain,b/two a/plain,b/two false");
});

test("another namespace is an error, not an absence", async () => {
  expect(await answer("c", "three")).toContain('reads.maps does not cover the namespace "c"');
});
