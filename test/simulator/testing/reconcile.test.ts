import { expect, test, vi } from "vitest";
import { createTester } from "../../../src/simulator/testing/index.ts";
import { namespace } from "../../support/plugins.ts";
import { podIn, QUOTA, quotaOver } from "../../plugins/openshift/quota-support.ts";

const MAPS = { apiVersion: "example.com/v1", kind: "ConfigMap", resource: "configmaps" };
const SECRETS = { apiVersion: "v1", kind: "Secret", resource: "secrets" };
const verbs = ["create", "update", "patch", "apply", "delete"];
const map = (name, data?, metadata = {}) => ({
  apiVersion: MAPS.apiVersion,
  kind: "ConfigMap",
  metadata: { name, namespace: "shop", ...metadata },
  data,
});

const pluginWith = (controller) => ({
  rules: [],
  reads: { maps: MAPS, secrets: SECRETS, live: { ...MAPS, watch: false } },
  writes: {
    maps: { ...MAPS, verbs },
    status: { ...MAPS, resource: "configmaps/status", verbs },
    secrets: { ...SECRETS, verbs },
  },
  controller,
});
const reconciled = async (controller, state = [map("a")]) =>
  (await createTester({ plugin: pluginWith(controller), state })).reconcile();
const briefly = (writes) => writes.map(({ verb, resource, name }) => `${verb} ${resource} ${name}`);

/** Runs `act` once, on a state of one ConfigMap, and gives what it returns. */
async function once(act, held = map("a", { kept: "1" })) {
  let outcome;
  await reconciled(
    {
      reconcile: async (context) => {
        await (outcome ??= act(context));
      },
    },
    [held],
  );
  return outcome;
}

test("a controller without keys runs until its writes end, and they stay", async () => {
  async function reconcile({ cluster, write }) {
    const count = cluster.maps.list().length;
    if (count < 3) await write.maps.create(map(`m${count}`));
  }
  const tester = await createTester({ plugin: pluginWith({ reconcile }), state: [map("a")] });
  expect(briefly(await tester.reconcile())).toEqual(["create configmaps m1", "create configmaps m2"]);
  expect(await tester.reconcile()).toEqual([]);
});

test("a change wakes its own key, and the keys that the object had before and has now", async () => {
  const secret = { ...map("s", undefined, { labels: { owner: "a" } }), apiVersion: "v1", kind: "Secret" };
  const seen: string[] = [];
  const steps = [
    ({ secrets }) => secrets.patch({ metadata: { ...secret.metadata, labels: { owner: "b" } } }),
    ({ secrets }) => secrets.delete("s", "shop"),
    ({ maps }) => maps.delete("c", "shop"),
  ];
  const controller = {
    for: "maps",
    keysFor: {
      secrets: ({ metadata }) => [{ name: metadata.labels.owner, namespace: metadata.namespace }],
    },
    async reconcile({ write, cluster }, { name, namespace: home }) {
      seen.push(cluster.maps.get(name, home) ? name : `-${name}`);
      if (name === "b") await steps.shift()?.(write);
    },
  };
  await reconciled(controller, [map("a"), map("b"), map("c"), secret]);
  expect(seen).toEqual(["a", "b", "c", "a", "b", "b", "-c"]);
});

test("an apply removes what it no longer sets, keeps what others set, and wakes nobody if it changes nothing", async () => {
  const data = await once(async ({ write }) => {
    await write.maps.apply(map("a", { old: "1", same: "1" }));
    return (await write.maps.apply(map("a", { same: "1" }))).data;
  });
  expect(data).toEqual({ kept: "1", same: "1" });
  const writes = await reconciled({ for: "maps", reconcile: ({ write }) => write.maps.apply(map("a", { b: "c" })) });
  expect(briefly(writes)).toEqual(["apply configmaps a", "apply configmaps a"]);
});

test.each([
  ["a create of what exists", 409, ({ maps }) => maps.create(map("a"))],
  ["an update of what does not", 404, ({ maps }) => maps.update(map("b"))],
  ["an apply to the status of what does not", 404, ({ status }) => status.apply(map("b"))],
  ["a patch against an old version", 409, ({ maps }) => maps.patch(map("a", {}, { resourceVersion: "0" }))],
])("%s fails with %d", async (_, code, act) => {
  expect(await once(({ write }) => act(write).catch((error) => error.code))).toBe(code);
});

test("a write to the status changes nothing else, and a finalizer holds a deletion", async () => {
  const held = map("a", { kept: "1" }, { finalizers: ["example.com/hold"] });
  const states = await once(async ({ write, cluster }) => {
    await write.status.patch({ ...map("a", { kept: null }), status: { ready: true } });
    await write.maps.delete("a", "shop");
    const leaving = cluster.maps.get("a", "shop");
    await write.maps.patch(map("a", undefined, { finalizers: null }));
    return [leaving, await cluster.live.fetch("a", "shop")];
  }, held);
  const metadata = { deletionTimestamp: expect.any(String) };
  expect(states).toMatchObject([{ metadata, data: { kept: "1" }, status: { ready: true } }, undefined]);
});

test("a failure is tried again, and a requeue is not waited for", async () => {
  const reconcile = vi.fn().mockRejectedValueOnce(new Error("busy")).mockReturnValue({ requeueAfterSeconds: 0 });
  await reconciled({ reconcile });
  expect(reconcile).toHaveBeenCalledTimes(2);
});

let made = 0;
const touch = ({ write }) => write.maps.patch(map("a", { at: `${made++}` }));
test.each([
  [{ for: "maps", reconcile: touch }, "the controller of plugin, on shop/a, does not converge"],
  [{ reconcile: () => Promise.reject(new Error("no luck")) }, "the controller of plugin failed: no luck"],
  [{ reconcile: () => new Promise(() => undefined), timeoutSeconds: 0.01 }, "did not end within 0.01 s"],
  [{ reconcile: () => ({ requeueAfterSeconds: "5" }) }, "requeueAfterSeconds must be a number"],
  [{ for: "maps", keysFor: { maps: () => ["a"] }, reconcile: touch }, "keysFor.maps must return a list of"],
  [{ for: "map", reconcile: touch }, "controller.for: expected a watched alias in reads (maps, secrets)"],
  [{ for: "maps", keysFor: { live: () => [] }, reconcile: touch }, "controller.keysFor.live: expected a watched"],
  [{ keysFor: { maps: () => [] }, reconcile: touch }, "it needs controller.for"],
])("a fault is named: %#", async (controller, message) => {
  await expect(reconciled(controller)).rejects.toThrow(message);
});

test.each([
  ["enforce", [{ name: "blue", object: { status: { total: { used: { pods: "2" } } } } }]],
  ["warn", []],
  ["audit", []],
])("the quota's controller in %s mode", async (mode, expected) => {
  const pods = ["a", "b"].map((name) => podIn("shop", name));
  const state = [quotaOver("blue", { pods: "5" }), namespace("shop", { labels: { team: "blue" } }), ...pods];
  const tester = await createTester({ config: { version: 1, plugins: [{ name: QUOTA, mode }] }, state });
  expect(await tester.reconcile()).toMatchObject(expected);
});
