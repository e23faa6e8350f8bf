import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { PodEvents } from "../../src/background/pod-events.ts";
import { createLogger } from "../../src/base/log.ts";

test("made-up owners in one namespace leave room for the Events of another", async () => {
  const namespaces = [];
  const client = { call: async (_method, _path, { body }) => namespaces.push(body.metadata.namespace) };
  const events = new PodEvents(client, createLogger("silent"));
  const refuse = (namespace, uid) => {
    const owner = { apiVersion: "apps/v1", kind: "DaemonSet", name: "agent", uid };
    events.add({ namespace, owner, policy: "hosts", message: "no" });
  };
  for (let count = 0; count < 600; count++) refuse("noisy", `made-up-${count}`);
  refuse("shop", "real");
  await turn();
  expect(namespaces).toEqual([...Array(100).fill("noisy"), "shop"]);
});
