import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";

const OBJECTS = 20_000;
const OBJECT_BYTES = 5000;

test("a worker reads a snapshot that is larger than its whole heap may be", async () => {
  const state = Array.from({ length: OBJECTS }, (_, at) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: `map-${at}`, namespace: "shop" },
    data: { text: "x".repeat(OBJECT_BYTES) },
  }));
  const reader = pluginSource(`reads: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" } },
    validate(_, { cluster, warn }) {
      let bytes = 0;
      for (let at = 0; at < ${OBJECTS}; at++) bytes += cluster.maps.get("map-" + at, "shop").data.text.length;
      warn(bytes);
    }`);
  const gateway = await startGateway({ state, config: { limits: { workerHeapMiB: 48 } }, plugins: { reader } });
  onTestFinished(() => gateway.stop());
  expect(await gateway.review("/validate?timeout=60s", { object: pod() })).toMatchObject({
    warnings: [`${OBJECTS * OBJECT_BYTES}`],
  });
});
