import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";

const MAPS = "/api/v1/namespaces/default/configmaps";
const REGISTRATION = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice";
const PRELUDE = `
  const maps = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
  const on = (resource) => ({ apiGroups: [""], apiVersions: ["v1"], resources: [resource], operations: ["CREATE"] });`;

/** Its controller stamps each ConfigMap, after `misbehaviour` for one that is named like the plugin. */
const stamper = (name, misbehaviour = "", prefix = "") => `${PRELUDE}
  const kept = [];
  export default (stamp = "seen") => ({
    rules: [on("configmaps")],
    validate: (_, { warn }) => warn("${name} judged"),
    reads: { maps },
    writes: { maps: { ...maps, verbs: ["apply"] } },
    controller: {
      for: "maps",
      async reconcile({ cluster, write }, key) {
        const uid = key.namespace === "default" && cluster.maps.get(key.name, key.namespace)?.metadata.uid;
        if (!uid) return;
        if (key.name === "${name}") { ${misbehaviour} }
        await write.maps.apply({ metadata: { ...key, uid }, data: { "${name}": "${prefix}" + stamp } });
      },
    },
  });`;

const narrower = `${PRELUDE}
  export default {
    rules: [on("podtemplates"), on("limitranges")],
    validate() {},
    reads: { maps },
    narrowRules(cluster) {
      while (cluster.maps.get("narrower", "default"));
      return [on("podtemplates")];
    },
  };`;

const FAULTS = [
  ["exits", "exit", "process.exit(3);"],
  ["leaks", "memory", "while (kept.push(Buffer.alloc(2 ** 23, 1)) < 24) await new Promise(setImmediate);"],
  ["hoards", "memory", "for (;;) if (kept.length < 48) kept.push(Buffer.alloc(2 ** 23, 1));"],
  ["loops", "stuck", "for (;;);"],
];

let cluster, gateway;

const create = (name) => cluster.request("POST", MAPS, { metadata: { name } });
const remove = (name) => cluster.request("DELETE", `${MAPS}/${name}`);
const stampsOf = async (name) => (await cluster.request("GET", `${MAPS}/${name}`)).body.data ?? {};
const metric = async (name, labels?) => (await gateway.metrics())(`sluice_${name}`, labels);
const lost = (labels) => metric("background_replacements_total", labels);
const logged = () => (gateway.logs().match(/^.+\n/gm) ?? []).map((line) => JSON.parse(line));

async function registered() {
  const { webhooks = [] } = (await cluster.request("GET", REGISTRATION)).body;
  return [...new Set(webhooks.flatMap(({ rules }) => rules.flatMap(({ resources }) => resources)))].sort();
}

async function reload(file, edit) {
  const [path, version] = [join(gateway.folder, file), await metric("plan_version")];
  writeFileSync(`${path}.new`, edit(readFileSync(path, "utf8")));
  renameSync(`${path}.new`, path);
  await expect.poll(() => metric("plan_version")).toBeGreaterThan(version);
}

const configure = (name, settings) =>
  reload("config.json", (text) => {
    const config = JSON.parse(text);
    const plugins = config.plugins.map((it) => (it.name === name ? { ...it, ...settings } : it));
    return JSON.stringify({ ...config, plugins });
  });

beforeAll(async () => {
  cluster = await startCluster();
  const trials = ["warn", "audit"];
  gateway = await startGateway({
    kubeconfig: cluster.kubeconfig,
    register: true,
    args: ["--namespace", "kube-system"],
    config: {
      limits: { workerHeapMiB: 128 },
      plugins: trials.map((mode) => ({ name: mode, mode, module: `${mode}.mjs` })),
    },
    files: Object.fromEntries(trials.map((mode) => [`${mode}.mjs`, stamper(mode)])),
    plugins: {
      good: stamper("good"),
      narrower,
      ...Object.fromEntries(FAULTS.map(([name, , misbehaviour]) => [name, stamper(name, misbehaviour)])),
    },
  });
  await vi.waitFor(async () => expect(await registered()).toEqual(["configmaps", "podtemplates"]), 60_000);
});
afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

test("only the controllers of enforced plugins run", async () => {
  await create("first");
  await expect
    .poll(() => stampsOf("first"))
    .toEqual({ good: "seen", exits: "seen", leaks: "seen", hoards: "seen", loops: "seen" });
  await expect
    .poll(() => metric("controller_reconciles_total", { plugin: "good", result: "success" }))
    .toBeGreaterThan(0);
  for (const plugin of ["warn", "audit"]) expect(await metric("controller_reconciles_total", { plugin })).toBe(0);
});

test.each(FAULTS)("a controller that %s costs no other and no review, and comes back", async (plugin, cause) => {
  await create(plugin);
  await expect.poll(() => stampsOf(plugin)).toMatchObject({ good: "seen" });
  const { status, headers } = await create(`beside-${plugin}`);
  expect(status).toBe(201);
  expect(String(headers.warning)).toContain(`${plugin} judged`);
  await expect.poll(() => stampsOf(`beside-${plugin}`)).toMatchObject({ good: "seen" });
  await remove(plugin);

  await expect.poll(() => lost({ plugin, cause })).toBeGreaterThan(0);
  await expect.poll(logged).toContainEqual(expect.objectContaining({ level: "error", plugin, cause }));
  await create(`after-${plugin}`);
  await expect.poll(() => stampsOf(`after-${plugin}`)).toMatchObject({ [plugin]: "seen" });
  expect(await lost({ plugin: "good" })).toBe(0);
  expect(await metric("worker_replacements_total")).toBe(0);
});

test("all of a plugin's rules are registered while its narrowRules loops, and another's leak is not laid to it", async () => {
  await create("narrower");
  await expect.poll(registered).toEqual(["configmaps", "limitranges", "podtemplates"]);
  await remove("narrower");

  // It is silent while the process grows, and yet not the cause.
  const before = await lost({ plugin: "hoards" });
  await create("hoards");
  await expect.poll(() => lost({ plugin: "hoards" })).toBeGreaterThan(before);
  await remove("hoards");
  await expect.poll(() => lost({ plugin: "narrower", cause: "stuck" })).toBe(1);
  await expect.poll(registered).toEqual(["configmaps", "podtemplates"]);
});

test("a reload changes a controller's config, code and mode", async () => {
  await configure("good", { config: "again" });
  await expect.poll(() => stampsOf("first")).toMatchObject({ good: "again" });
  await reload("good.mjs", () => stamper("good", "", "new and "));
  await expect.poll(() => stampsOf("first")).toMatchObject({ good: "new and again" });

  await configure("good", { mode: "warn" });
  await configure("audit", { mode: "enforce" });
  await create("last");
  await expect
    .poll(() => stampsOf("last"))
    .toEqual({ audit: "seen", exits: "seen", leaks: "seen", hoards: "seen", loops: "seen" });
  expect(await lost({ plugin: "good" })).toBe(0);
});

test("a controller's series go when its plugin leaves the config", async () => {
  await configure("exits", { enabled: false });
  await create("without");
  await expect.poll(() => stampsOf("without")).toEqual({ audit: "seen", leaks: "seen", hoards: "seen", loops: "seen" });
  expect((await gateway.probe("/metrics")).text).not.toContain('plugin="exits"');
});
