import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createTester } from "../../../src/simulator/testing/index.ts";

const rules = [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"], operations: ["CREATE"] }];
const kind = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
const configMap = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace: "shop" } });

test("a factory gets its config and reads the state, and the manifest stays as it was", async () => {
  const plugin = ({ from }) => ({
    rules,
    reads: { maps: kind },
    mutate: ({ object }, { cluster }) => void (object.data = cluster.maps.get(from, "shop").data),
  });
  const state = [{ ...configMap("defaults"), data: { a: "b" } }];
  const tester = await createTester({ plugin, pluginConfig: { from: "defaults" }, state });
  const manifest = configMap("new");
  expect(await tester.review(manifest)).toMatchObject({
    allowed: true,
    object: { data: { a: "b" } },
    patch: [{ op: "add", path: "/data", value: { a: "b" } }],
  });
  expect(manifest).toEqual(configMap("new"));
});

test("reviews that run at once each report their own writes", async () => {
  const plugin = {
    rules,
    writes: { maps: { ...kind, verbs: ["delete"] } },
    async validate({ name }, { write }) {
      await setImmediate();
      await write.maps.delete(`${name}-old`, "shop");
    },
  };
  const tester = await createTester({ plugin });
  const results = await Promise.all(["a", "b"].map((name) => tester.review(configMap(name))));
  expect(results.map(({ writes }) => writes)).toEqual(
    ["a-old", "b-old"].map((name) => [{ verb: "delete", resource: "configmaps", name, namespace: "shop" }]),
  );
});

test("a plugin that throws is told from one that refuses", async () => {
  const tester = await createTester({ plugin: { rules, validate: ({ object }) => object.spec.size } });
  expect(await tester.review(configMap("a"))).toMatchObject({ allowed: false, code: 500, fault: "error" });
});

test.each([
  [{}, "needs a config or a plugin"],
  [{ plugin: { rules } }, "neither mutate nor validate"],
  [{ config: { version: 1, plugin: [] } }, "plugin: unknown key"],
  [{ config: { version: 1 }, state: [configMap("a"), { kind: "Pod" }] }, "state:1: the object has no apiVersion"],
])("bad options are refused: %#", async (options, message) => {
  await expect(createTester(options)).rejects.toThrow(message);
});
