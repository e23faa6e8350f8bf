import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/cluster/connect.ts";
import { PAGE_SIZE } from "../../src/cluster/list.ts";
import { liveSource } from "../../src/cluster/live-source.ts";
import { CONFIG_MAPS, log, record } from "../cluster/fixtures.ts";
import { startCluster } from "../support/cluster.ts";

const MAPS = "/api/v1/namespaces/default/configmaps";
const SECRETS = { apiVersion: "v1", kind: "Secret", resource: "secrets" };
let cluster, client, source;

beforeAll(async () => {
  // Without a watch cache, history outlives a restart and ends only by compaction. Secrets keep theirs.
  cluster = await startCluster({ args: ["--watch-cache-sizes=configmaps#0"] });
  client = await connect({ kubeconfig: cluster.kubeconfig, log });
  source = liveSource(client, log);
});
afterAll(() => Promise.all([source?.close(), cluster?.stop()]));

const create = (kind, name, labels = {}) =>
  source.write(kind, { verb: "create", object: { metadata: { name, namespace: "default", labels } } });

async function pageSizes(kind, options = {}) {
  const sizes: number[] = [];
  for await (const page of source.pages(kind, options)) sizes.push(page.length);
  return sizes;
}

test("lists in pages, and objects are the same from a list, a watch and a get", async () => {
  const early = record(source, CONFIG_MAPS);
  await expect.poll(() => early.lists).toBe(1);
  for (let at = 0; at <= PAGE_SIZE; at++) await create(CONFIG_MAPS, `m${at}`, { set: "many" });
  const late = record(source, CONFIG_MAPS);
  await expect.poll(() => late.lists === 1 && early.objects.has("m0")).toBe(true);
  const stored = await source.get(CONFIG_MAPS, "m0", "default");
  expect([late.pages, early.objects.get("m0"), late.objects.get("m0")]).toEqual([2, stored, stored]);
  expect(await pageSizes(CONFIG_MAPS, { labels: { set: "many" } })).toEqual([PAGE_SIZE, 1]);
  expect(await pageSizes(CONFIG_MAPS, { limit: 3 })).toEqual([3]);
  expect(await pageSizes(CONFIG_MAPS, { labels: { set: "many,set" } })).toEqual([]);
});

test("writes reach a metadata-only watch, and a quiet watch stays fresh", async () => {
  const heard = record(source, SECRETS, { metadataOnly: true, timeoutSeconds: 1 });
  const created = await create(SECRETS, "s");
  const metadata = { name: "s", namespace: "default", labels: { a: "b" } };
  await source.write(SECRETS, { verb: "patch", object: { metadata, stringData: { key: "value" } } });
  await expect
    .poll(() => heard.objects.get("s"))
    .toEqual({ apiVersion: "v1", kind: "Secret", metadata: expect.objectContaining(metadata) });
  await expect(source.write(SECRETS, { verb: "update", object: created })).rejects.toMatchObject({
    code: 409,
    reason: "Conflict",
  });
  await source.write(SECRETS, { verb: "delete", ...metadata });
  await expect.poll(() => heard.objects.has("s")).toBe(false);
  const { fresh } = heard;
  await expect.poll(() => heard.fresh).toBeGreaterThan(fresh + 1);
});

test.each(["", ".", "..", "a/b", "a%2Fb", "\uD800", undefined])("the name %j reaches no other path", async (name) => {
  expect(await source.get(CONFIG_MAPS, name, "default")).toBeUndefined();
  await expect(source.write(CONFIG_MAPS, { verb: "delete", name, namespace: "default" })).rejects.toMatchObject({
    code: 400,
  });
});

test("a kind that is absent is named, and picked up once its CRD arrives", async () => {
  const kind = { apiVersion: "example.test/v1", kind: "Weir", resource: "weirs" };
  const heard = record(source, kind);
  await expect.poll(() => heard.troubles[0]).toMatch(/^absent/);
  expect([await source.get(kind, "w"), await pageSizes(kind), await source.discover("example.test")]).toEqual([
    undefined,
    [],
    [],
  ]);
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: "v1", served: true, storage: true, schema }];
  const spec = { group: "example.test", scope: "Cluster", names: { kind: "Weir", plural: "weirs" }, versions };
  await cluster.apply({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "weirs.example.test" },
    spec,
  });
  await source.write(kind, { verb: "create", object: { metadata: { name: "w" }, height: 9007199254740993n } });
  await expect.poll(() => heard.objects.get("w")?.height).toBe(9007199254740993n);
  expect(await source.discover()).toContainEqual({ ...kind, namespaced: false });
  heard.troubles.length = 0;
  await cluster.kubectl(["delete", "crd", "weirs.example.test"]);
  await expect.poll(() => heard.troubles.at(-1)).toMatch(/^absent/);
  expect(heard.objects.size).toBe(0);
});

test("a forbidden kind is named, is no miss, and is picked up once granted", async () => {
  const kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("default", "reader"));
  const limited = liveSource(await connect({ kubeconfig, log }), log);
  onTestFinished(() => limited.close());
  const mayList = () =>
    source.reviewAccess({ username: "system:serviceaccount:default:reader" }, { verb: "list", resource: "secrets" });
  const heard = record(limited, SECRETS);
  await expect.poll(() => heard.troubles[0]).toMatch(/^forbidden: .*secrets/);
  await expect(limited.get(SECRETS, "none", "default")).rejects.toMatchObject({ code: 403 });
  expect([heard.fresh, await mayList()]).toEqual([0, false]);
  await cluster.kubectl([
    "create",
    "clusterrolebinding",
    "reader",
    "--clusterrole=cluster-admin",
    "--serviceaccount=default:reader",
  ]);
  await expect.poll(() => heard.lists).toBe(1);
  expect(await mayList()).toBe(true);
});

test("after a restart a watch resumes without a replay, or lists again if its history is gone", async () => {
  let held: Promise<unknown> = Promise.resolve();
  const stream = async (path, options) => (await held, client.stream(path, options));
  const maps = record(source, CONFIG_MAPS);
  const secrets = record(liveSource({ ...client, stream }, log), SECRETS);
  await expect.poll(() => maps.lists + secrets.lists).toBe(2);
  await create(SECRETS, "gone");
  await create(CONFIG_MAPS, "before");
  await expect.poll(() => maps.objects.has("before") && secrets.objects.has("gone")).toBe(true);
  let release;
  held = new Promise((resolve) => (release = resolve));
  await cluster.restartApiserver(() => expect(source.get(SECRETS, "gone", "default")).rejects.toThrow("failed"));
  await cluster.request("DELETE", "/api/v1/namespaces/default/secrets/gone");
  await cluster.request("POST", MAPS, { metadata: { name: "after" } });
  release();
  await expect.poll(() => maps.puts).toEqual(["before", "after"]);
  expect(maps.lists).toBe(1);
  await expect.poll(() => secrets.lists).toBe(2);
  expect(secrets.objects.has("gone")).toBe(false);
});

test("a version from the future, as after a restore of etcd, leads to a new list", async () => {
  let lists = 0;
  async function call(...args) {
    const list = await client.call(...args);
    if (lists++ === 0) list.metadata.resourceVersion += "000";
    return list;
  }
  const heard = record(liveSource({ ...client, call, stream: () => Promise.reject(new Error("down")) }, log), SECRETS);
  await expect.poll(() => heard.lists).toBe(2);
});
