import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { connect } from "../../src/cluster/connect.ts";
import { liveSource } from "../../src/cluster/live-source.ts";
import { startLocalEngine } from "../../src/engine/local.ts";
import { policyPermissions } from "../../src/install/permissions.ts";
import { policySpec } from "../../src/plan/code.ts";
import { planLocally } from "../../src/plan/local.ts";
import { CONFIG_MAPS, log } from "../cluster/fixtures.ts";
import { startCluster } from "../support/cluster.ts";

const QUOTAS = { apiVersion: "v1", kind: "ResourceQuota", resource: "resourcequotas" };
const plugin = {
  rules: [],
  reads: { maps: CONFIG_MAPS, quotas: QUOTAS },
  writes: {
    maps: { ...CONFIG_MAPS, verbs: ["apply"] },
    status: { ...QUOTAS, resource: "resourcequotas/status", verbs: ["apply"] },
  },
};
const named = (name, fields) => ({ metadata: { name, namespace: "default" }, ...fields });
let cluster, source, engine, first, second, views;

// With just the rights that are derived from the declaration.
beforeAll(async () => {
  cluster = await startCluster();
  const policies = ["first", "example.com/sécond & co"].map((name) =>
    policySpec({ name, place: "test", source: { value: plugin }, config: undefined }),
  );
  const spec = { policies, authorization: "snapshot" };
  const [planned] = (await planLocally(spec)).plan.policies;
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "applier" } };
  await cluster.apply({ ...rbac, kind: "ClusterRole", rules: policyPermissions(planned) });
  await cluster.apply({
    ...rbac,
    kind: "ClusterRoleBinding",
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "applier" },
    subjects: [{ kind: "ServiceAccount", name: "applier", namespace: "default" }],
  });
  const kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("default", "applier"));
  source = liveSource(await connect({ kubeconfig, log }), log);
  await vi.waitFor(() => source.get(QUOTAS, "none", "default"), 10_000);
  const snapshot = { maxMiB: 32, maxStaleSeconds: 60 };
  engine = await startLocalEngine({ spec, source, snapshot, log });
  [first, second] = engine.links.map(({ scope }) => scope.writers(() => true));
  views = engine.links[0].scope.cluster;
});
afterAll(async () => {
  engine?.close();
  await Promise.all([source?.close(), cluster?.stop()]);
});

test("each plugin owns the fields that it applies, and the snapshot shows them at once", async () => {
  const held = () => views.maps.get("shared", "default").data;
  await first.maps.apply(named("shared", { data: { a: "1", b: "1" } }));
  await second.maps.apply(named("shared", { data: { c: "1" } }));
  const stored = await first.maps.apply(named("shared", { data: { a: "1" } }));
  expect(held()).toEqual({ a: "1", c: "1" });
  expect(stored.metadata.managedFields.map(({ manager }) => manager).sort()).toEqual([
    "sluice/example.com/s%C3%A9cond%20&%20co",
    "sluice/first",
  ]);
  const again = await first.maps.apply(named("shared", { data: { a: "1" } }));
  expect(again.metadata.resourceVersion).toBe(stored.metadata.resourceVersion);

  const taking = named("shared", { data: { a: "2" } });
  await expect(second.maps.apply(taking)).rejects.toMatchObject({ code: 409, reason: "Conflict" });
  await second.maps.apply(taking, { force: true });
  expect(held()).toEqual({ a: "2" });
});

test("text arrives as it is, though the server reads an apply as YAML", async () => {
  const data = { on: "yes", text: "😀 \u007f\u0085\u2028\ufffe\t\\/", number: "1e3" };
  expect((await first.maps.apply(named("text", { data }))).data).toEqual(data);
});

test("an apply to the status changes only that, and creates nothing", async () => {
  const wanted = named("budget", { spec: { hard: { pods: "9" } }, status: { used: { pods: "1" } } });
  await expect(first.status.apply(wanted)).rejects.toMatchObject({ code: 404 });
  await cluster.apply(named("budget", { apiVersion: "v1", kind: "ResourceQuota", spec: { hard: { pods: "2" } } }));
  await first.status.apply(wanted);
  expect(views.quotas.get("budget", "default")).toMatchObject({ ...wanted, spec: { hard: { pods: "2" } } });
});
