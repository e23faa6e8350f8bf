// A watch that lags and a write whose answer is lost, which a real API server cannot be made to show on demand.
import { expect, test } from "vitest";
import { ApiError } from "../../../src/kube/api-error.ts";
import createPlugin from "../../../src/plugins/openshift/quota/plugin.ts";
import { namespace } from "../../support/plugins.ts";
import { podIn, quotaOver } from "./quota-support.ts";

function quota(name, pods, used = 0, resourceVersion = "1") {
  const status = { total: { hard: { pods }, used: { pods: `${used}` } }, reservations: [] };
  return { ...quotaOver("red", { pods }), metadata: { name, resourceVersion }, status };
}

const byName = (quotas) => new Map(quotas.map((it) => [it.metadata.name, it]));

const web = podIn("shop", "web");
web.metadata.uid = "web-uid";

/** The snapshot stays as it is given, whatever is written. */
function clusterOf({ snapshot, live = snapshot, pods = [], afterWrite = () => {} }) {
  const [seen, stored] = [byName(snapshot), byName(live)];
  const cluster = {
    namespaces: { get: () => namespace("shop", { labels: { team: "red" } }) },
    quotas: { byIndex: () => snapshot, get: (name) => seen.get(name), fetch: async (name) => stored.get(name) },
    "count/pods": { get: (name) => pods.find(({ metadata }) => metadata.name === name) },
  };
  async function update({ metadata: { name, resourceVersion }, ...rest }) {
    if (resourceVersion !== stored.get(name).metadata.resourceVersion) throw new ApiError("conflict", 409);
    stored.set(name, { ...rest, metadata: { name, resourceVersion: `${resourceVersion}0` } });
    afterWrite(stored);
  }
  const plugin = createPlugin(undefined);
  async function create({ object = web, dryRun = false } = {}) {
    const request = { uid: "review", namespace: "shop", resource: { group: "", resource: "pods" }, object, dryRun };
    const derive = (build, key) => build(cluster, key);
    try {
      await plugin.validate(request, { cluster, derive, remainingMs: 5000, write: { status: { update } } });
      return "admitted";
    } catch (error) {
      return error.code ?? "failed";
    }
  }
  return { create, cluster, used: (name) => stored.get(name).status.total.used.pods };
}

test("a write whose answer is lost, and a review that is sent again, are charged once", async () => {
  const faults = [new ApiError("timeout", 504)];
  const afterWrite = () => {
    if (faults.length > 0) throw faults.pop();
  };
  const { create, used } = clusterOf({ snapshot: [quota("a", 1)], afterWrite });
  expect([await create(), await create(), used("a")]).toEqual(["admitted", "admitted", "1"]);
});

test("a refund reaches a charge that the snapshot does not show yet", async () => {
  const afterWrite = (stored) => stored.set("b", quota("b", 1, 1, "2"));
  const { create, used } = clusterOf({ snapshot: [quota("a", 5), quota("b", 1)], afterWrite });
  expect([await create(), used("a")]).toEqual([403, "0"]);
});

test("a late copy of a review is not charged beside its stored object, but a namesake is", async () => {
  const { create, used } = clusterOf({ snapshot: [quota("a", 5, 1)], pods: [web] });
  expect([await create(), used("a")]).toEqual(["admitted", "1"]);
  const object = { ...web, metadata: { ...web.metadata, uid: "another" } };
  expect([await create({ object }), used("a")]).toEqual(["admitted", "2"]);
});

test("room that the snapshot does not show yet can be used", async () => {
  const { create, used } = clusterOf({ snapshot: [quota("a", 1, 1)], live: [quota("a", 1, 0, "2")] });
  expect([await create({ dryRun: true }), used("a")]).toEqual(["admitted", "0"]);
  expect([await create(), used("a")]).toEqual(["admitted", "1"]);
});

test("a refusal stands if the quota cannot be read live", async () => {
  const { create, cluster } = clusterOf({ snapshot: [quota("a", 1, 1)] });
  cluster.quotas.fetch = () => Promise.reject(new ApiError("down", 503));
  expect(await create()).toBe(403);
});
