import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { readObjects } from "../../src/documents/objects.ts";
import { loadState, stateSource } from "../../src/cluster/state-source.ts";
import { CONFIG_MAPS, folder, record } from "./fixtures.ts";

const yaml = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const map = (name, namespace, labels = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace, labels },
});

test("reads lists and nested folders, and a mounted ConfigMap once", async () => {
  const dir = folder({
    "..2026/a.yaml": `${yaml("a")}---\n${yaml("b")}`,
    "sub/c.json": '{"apiVersion": "v1", "kind": "PodList", "items": [\n{"metadata": {"name": "c"}}]}',
    "sub/d.yml": "kind: List\nitems:\n- {apiVersion: x/v1, kind: AllowList, metadata: {name: d}, items: []}",
    "README.md": "not: [yaml",
  });
  symlinkSync("..2026", `${dir}/..data`);
  symlinkSync("..data/a.yaml", `${dir}/a.yaml`);
  symlinkSync("..", `${dir}/sub/loop`);
  const { objects } = await readObjects(dir);
  expect(objects.map((it) => `${it.value.kind} ${it.file.slice(dir.length)}:${it.lineOf()}`)).toEqual([
    "ConfigMap /a.yaml:1",
    "ConfigMap /a.yaml:6",
    "Pod /sub/c.json:2",
    "AllowList /sub/d.yml:3",
  ]);
});

test.each([
  ["kind: Pod", /s.yaml:1: the object has no apiVersion/],
  [yaml(""), /s.yaml:4: the ConfigMap has no metadata.name/],
  [yaml("a").replace("ConfigMap", "configmap"), /s.yaml:2: v1 has no kind "configmap"/],
  [yaml(7), /s.yaml:4: metadata.name must be a string/],
  [`${yaml("a")}---\n${yaml("a")}data: {}`, /s.yaml:6: ConfigMap a is also at .*s.yaml:1/],
])("refuses the state %j", async (text, message) => {
  await expect(loadState(folder({ "s.yaml": text }))).rejects.toThrow(message);
});

test("nulls go as they do on the way into a cluster, but for a custom resource's own", async () => {
  const text = `{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {b: }}, spec: {containers: [{args: [x, ~], env: }]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, labels: }, spec: }`;
  const objects = await loadState(folder({ "s.yaml": text }));
  expect(objects.map(({ metadata, spec }) => [metadata.labels, spec])).toEqual([
    [{}, { containers: [{ args: ["x", ""] }] }],
    [undefined, null],
  ]);
});

test("an object given twice alike counts once", async () => {
  expect(await loadState(folder({ "a.yaml": yaml("a"), "b.yaml": yaml("a") }))).toHaveLength(1);
});

test("serves copies at any version, and discards writes", async () => {
  const source = stateSource([map("a", "one", { x: "1" }), map("b", "two", { x: "1" }), map("c", "two")]);
  expect(record(source, { ...CONFIG_MAPS, apiVersion: "v2" }).objects.size).toBe(3);
  expect(record(source, { ...CONFIG_MAPS, apiVersion: "other/v1" })).toMatchObject({ lists: 1, objects: new Map() });
  (await source.get(CONFIG_MAPS, "b", "two"))!.metadata.name = "edited";
  expect(await source.write(CONFIG_MAPS, { verb: "create", object: map("d", "two", { x: "1" }) })).toMatchObject(
    map("d", "two"),
  );
  const pages: unknown[] = [];
  for await (const page of source.pages(CONFIG_MAPS, { namespace: "two", labels: { x: "1" } })) pages.push(page);
  expect(pages).toEqual([[map("b", "two", { x: "1" })]]);
});

test("discovers kinds from CRDs and objects", async () => {
  const spec = {
    group: "x.io",
    scope: "Cluster",
    names: { kind: "Mouse", plural: "mice" },
    versions: [{ name: "v2beta1" }, { name: "v1" }],
  };
  const source = stateSource([
    { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata: { name: "mice.x.io" }, spec },
    { apiVersion: "x.io/v1", kind: "Policy", metadata: { name: "p", namespace: "n" } },
  ]);
  expect(await source.discover("x.io")).toEqual([
    { apiVersion: "x.io/v1", kind: "Mouse", resource: "mice", namespaced: false },
    { apiVersion: "x.io/v1", kind: "Policy", resource: "policies", namespaced: true },
  ]);
});
