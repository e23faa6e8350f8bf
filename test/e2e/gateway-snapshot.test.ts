import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";

const RBAC = "rbac.authorization.k8s.io/v1";
const MAPS = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
const MAPS_PATH = "/api/v1/namespaces/default/configmaps";
const CONFIGURATION = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice";

let cluster;

beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

async function started(options) {
  const gateway = await startGateway({ kubeconfig: cluster.kubeconfig, ...options });
  onTestFinished(() => gateway.stop("SIGKILL"));
  return {
    ...gateway,
    judge: (name, more?) => gateway.review("/validate?timeout=30s", { object: pod(name), ...more }),
  };
}

/** Allows a pod if an object of this kind has its name. */
const needing = (kind, namespace?) =>
  pluginSource(`reads: { things: ${JSON.stringify(kind)} },
    async validate({ name, userInfo }, { cluster: { things }, deny }) {
      if (!(await things[userInfo.username === "live" ? "getOrFetch" : "get"](name, ${JSON.stringify(namespace)}))) deny("missing");
    }`);

const grant = (name, subject, rules) =>
  cluster.apply([
    { apiVersion: RBAC, kind: "ClusterRole", metadata: { name }, rules },
    {
      apiVersion: RBAC,
      kind: "ClusterRoleBinding",
      metadata: { name },
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
      subjects: [subject],
    },
  ]);

test("a forbidden kind is named and refuses on a ready replica, a failed live read is an error, and both mend once granted", async () => {
  const token = await cluster.tokenFor("default", "limited");
  const plugins = { needs: needing(MAPS, "default") };
  const gateway = await started({
    kubeconfig: cluster.kubeconfigFor(token),
    plugins,
    config: { logLevel: "debug" },
  });
  expect((await gateway.metrics())("sluice_snapshot_usable", { resource: "configmaps" })).toBe(0);
  expect(await gateway.judge("other", { operation: "UPDATE" })).toMatchObject({ allowed: true });
  expect(await gateway.judge("any")).toMatchObject({
    allowed: false,
    code: 500,
    message: expect.stringContaining("forbidden"),
  });

  const account = { kind: "ServiceAccount", name: "limited", namespace: "default" };
  await grant("watch-maps", account, [{ apiGroups: [""], resources: ["configmaps"], verbs: ["list", "watch"] }]);
  await expect.poll(() => gateway.judge("any")).toMatchObject({ code: 403 });
  expect(await gateway.judge("any", { user: "live" })).toMatchObject({
    code: 500,
    message: expect.stringContaining("cannot get"),
  });
  expect(gateway.logs()).not.toContain(token);
});

test("an absent kind does not hold up the start, and is picked up later", async () => {
  const gateway = await started({
    plugins: { needs: needing({ apiVersion: "example.com/v1", kind: "Pass", resource: "passes" }) },
  });
  expect((await gateway.metrics())("sluice_snapshot_absent", { resource: "passes.example.com" })).toBe(1);
  expect(await gateway.judge("late", { user: "live" })).toMatchObject({ code: 403 });

  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
  await cluster.apply([
    {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: "passes.example.com" },
      spec: { group: "example.com", scope: "Cluster", names: { kind: "Pass", plural: "passes" }, versions },
    },
    { apiVersion: "example.com/v1", kind: "Pass", metadata: { name: "late" } },
  ]);
  expect(await gateway.judge("late", { user: "live" })).toMatchObject({ allowed: true });
  await expect.poll(() => gateway.judge("late")).toMatchObject({ allowed: true });
});

test("a terminating object does not hold up the start, and is read like any other", async () => {
  const metadata = { name: "leaving", namespace: "default", finalizers: ["example.com/hold"] };
  await cluster.apply([{ apiVersion: "v1", kind: "ConfigMap", metadata }]);
  const { body } = await cluster.request("DELETE", `${MAPS_PATH}/leaving`);
  expect(body.metadata.deletionTimestamp).toBeDefined();
  const gateway = await started({ plugins: { needs: needing(MAPS, "default") } });
  expect(await gateway.judge("leaving")).toMatchObject({ allowed: true });
});

test("an index's faults cost their objects, then its plugin until SIGHUP, and no other plugin", async () => {
  const byLabel = pluginSource(
    `reads: { maps: { ...${JSON.stringify(MAPS)}, indexes: { key({ metadata: { name, labels } }) {
      if (labels?.fault === "throws") throw new Error("s3cret");
      if (labels?.fault === "exits") process.exit(1);
      while (labels?.fault === "loops");
      return [name];
    } } } },
    validate({ name }, { cluster, deny }) { if (cluster.maps.byIndex("key", name).length === 0) deny("not indexed"); }`,
    { operations: ["UPDATE"] },
  );
  const gateway = await started({ plugins: { indexing: byLabel, needs: needing(MAPS, "default") } });
  const lookUp = (name) => gateway.judge(name, { operation: "UPDATE" });
  const metric = async (name) => (await gateway.metrics())(name, { index: "indexing: maps.key" });
  const removeAll = () => cluster.request("DELETE", `${MAPS_PATH}?labelSelector=fault`);
  onTestFinished(removeAll);
  async function create(name, fault = name) {
    await cluster.request("POST", MAPS_PATH, { metadata: { name, labels: { fault } } });
    await expect.poll(() => gateway.judge(name)).toMatchObject({ allowed: true });
  }

  for (const fault of ["throws", "loops", "exits"]) {
    await create(fault);
    expect(await lookUp(fault)).toMatchObject({ code: 403 });
    await expect.poll(gateway.logs).toContain(`"object":"default/${fault}"`);
  }
  await create("sound");
  expect(await lookUp("sound")).toMatchObject({ allowed: true });
  await expect.poll(() => metric("sluice_snapshot_unindexed_objects")).toBe(3);
  expect(await metric("sluice_snapshot_index_usable")).toBe(1);
  expect(gateway.logs()).not.toContain("s3cret");

  for (const name of ["third", "fourth", "fifth"]) await create(name, "exits");
  expect(await lookUp("sound")).toMatchObject({ code: 500, message: expect.stringContaining("broken") });
  await expect.poll(() => metric("sluice_snapshot_index_usable")).toBe(0);
  expect((await gateway.probe("/readyz")).status).toBe(200);

  await removeAll();
  await create("mended");
  gateway.child.kill("SIGHUP");
  await expect.poll(() => lookUp("mended")).toMatchObject({ allowed: true });
});

test("a write is seen by the next review on any worker, and a failed one refuses", async () => {
  const writer = pluginSource(`reads: { maps: ${JSON.stringify(MAPS)} },
    writes: { maps: ${JSON.stringify({ ...MAPS, verbs: ["create", "patch", "delete"] })} },
    async validate({ name, userInfo: { username: verb } }, { cluster, write, warn }) {
      const metadata = { name, namespace: "default" };
      if (verb === "create") await write.maps.create({ metadata, data: { by: verb } });
      if (verb === "patch") await write.maps.patch({ metadata, data: { by: verb } });
      if (verb === "delete") await write.maps.delete(name, "default");
      warn(cluster.maps.get(name, "default")?.data.by ?? "none");
    }`);
  const gateway = await started({ workers: 2, plugins: { writer }, register: true });
  onTestFinished(() => cluster.request("DELETE", CONFIGURATION));
  // Only a call to the registered path may write.
  const registered = async () => (await cluster.request("GET", CONFIGURATION)).body.webhooks?.[0].clientConfig.url;
  await expect.poll(registered).toBeDefined();
  const { pathname } = new URL(await registered());
  gateway.judge = (name, more) => gateway.review(`${pathname}?timeout=30s`, { object: pod(name), ...more });
  for (let round = 0; round < 10; round++) {
    // The second patch and the second delete change nothing, so no event follows them.
    for (const user of ["create", "patch", "patch", "delete", "delete"]) {
      const first = await gateway.judge("written", { user });
      const next = await Promise.all(Array.from({ length: 8 }, () => gateway.judge("written")));
      expect([first, ...next].map(({ warnings }) => warnings?.[0])).toEqual(
        Array(9).fill(`writer: ${user === "delete" ? "none" : user}`),
      );
    }
  }
  expect(await gateway.judge("written", { user: "patch" })).toMatchObject({ allowed: false, code: 500 });
  expect(await gateway.judge("dry", { user: "create", dryRun: true })).toMatchObject({ allowed: true });
  expect((await cluster.request("GET", `${MAPS_PATH}/dry`)).status).toBe(404);
});

test.each(["api-server", "snapshot"])(
  "with authorization by the %s, a grant and its removal take effect",
  async (authorization) => {
    const asking = pluginSource(`authorizes: true,
    async validate({ namespace }, { can, deny }) { if (!(await can({ verb: "fly", resource: "kites", namespace }))) deny("no"); }`);
    const gateway = await started({ config: { authorization }, plugins: { asking } });
    const accessReviews = async () => {
      const { body } = await cluster.request("GET", "/metrics");
      return Number(/^apiserver_request_total\{.*resource="subjectaccessreviews".*\} (\d+)/m.exec(body)?.[1] ?? 0);
    };
    const before = await accessReviews();
    const burst = await Promise.all(Array.from({ length: 40 }, () => gateway.judge("a")));
    expect(new Set(burst.map(({ code }) => code))).toEqual(new Set([403]));
    await expect
      .poll(async () => Math.sign((await accessReviews()) - before))
      .toBe(authorization === "snapshot" ? 0 : 1);
    expect((await accessReviews()) - before).toBeLessThan(10);

    await grant("kites", { kind: "User", name: "alice" }, [{ apiGroups: [""], resources: ["kites"], verbs: ["fly"] }]);
    await expect.poll(() => gateway.judge("a")).toMatchObject({ allowed: true });
    await cluster.request("DELETE", `/apis/${RBAC}/clusterrolebindings/kites`);
    await expect.poll(() => gateway.judge("a")).toMatchObject({ code: 403 });
  },
);

test("a replica without its certificate Secret says so", async () => {
  const kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("default", "no-secrets"));
  const gateway = await started({ kubeconfig, ready: false, args: ["--cert-secret", "default/tls"] });
  const { status, text } = await gateway.probe("/readyz");
  expect({ status, text }).toEqual({
    status: 503,
    text: expect.stringMatching(/certificate: .*default\/tls\nlistener: /),
  });
  expect((await gateway.stop()).code).toBe(0);
});

test("the Lease is renewed while a plugin's calls use up the watcher's connections, and serving never needs it", async () => {
  const greedy = pluginSource(`reads: { maps: ${JSON.stringify({ ...MAPS, watch: false })} },
    async validate(_, { cluster }) { await Promise.all(Array.from({ length: 200 }, () => cluster.maps.fetchList())); }`);
  const leasePath = "/apis/coordination.k8s.io/v1/namespaces/default/leases/busy";
  const lease = async () => (await cluster.request("GET", leasePath)).body.spec;
  const options = { register: true, config: { lease: { name: "busy", durationSeconds: 10 } }, plugins: { greedy } };
  const holder = await started(options);
  await expect.poll(async () => (await holder.metrics())("sluice_leader")).toBe(1);
  const { holderIdentity, renewTime } = await lease();
  const follower = await started(options);

  const renewals = new Set([renewTime]);
  while (renewals.size < 3) {
    expect(await Promise.all([holder.judge("a"), follower.judge("a")])).toMatchObject([
      { allowed: true },
      { allowed: true },
    ]);
    renewals.add((await lease()).renewTime);
  }
  expect(await lease()).toMatchObject({ holderIdentity });
  await Promise.all([holder.stop(), follower.stop()]);
  await cluster.request("DELETE", "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice");
});

test("a snapshot that is stale past its bound refuses and makes the replica unready, until the watch resumes", async () => {
  await cluster.request("POST", MAPS_PATH, { metadata: { name: "kept" } });
  const gateway = await started({
    config: { snapshot: { maxStaleSeconds: 8 } },
    plugins: { needs: needing(MAPS, "default") },
  });
  expect(await gateway.judge("kept")).toMatchObject({ allowed: true });
  await cluster.restartApiserver(async () => {
    await expect
      .poll(() => gateway.probe("/readyz"))
      .toEqual({ status: 503, text: expect.stringContaining("configmaps is stale") });
    expect(await gateway.judge("kept")).toMatchObject({ allowed: false, code: 500 });
    expect((await gateway.metrics())("sluice_snapshot_age_seconds")).toBeGreaterThan(8);
    expect((await gateway.probe("/livez")).status).toBe(200);
  });
  await cluster.request("POST", MAPS_PATH, { metadata: { name: "newer" } });
  await expect.poll(() => gateway.judge("newer")).toMatchObject({ allowed: true });
  await expect.poll(async () => (await gateway.probe("/readyz")).status).toBe(200);
});
