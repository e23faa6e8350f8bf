import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";

const REPORTS = "/apis/wgpolicyk8s.io/v1alpha2";
const MAPS = "/api/v1/namespaces/shop/configmaps";
const on = (...resources) => ({ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources });

function vap(name, resource, validation, metadata = {}) {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const spec = { matchConstraints: { resourceRules: [on(resource)] }, validations: [validation] };
  const binding = { policyName: name, validationActions: ["Audit"] };
  return [
    { apiVersion, kind: "ValidatingAdmissionPolicy", metadata: { name, ...metadata }, spec },
    { apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata: { name }, spec: binding },
  ];
}

const needs = (label) => ({ expression: `'${label}' in object.metadata.?labels.orValue({})`, message: `no ${label}` });
const graded = { "policies.kyverno.io/category": "Tidiness", "policies.kyverno.io/severity": "low" };
const policiesFor = (label, more = []) => ({
  apiVersion: "v1",
  kind: "List",
  items: [
    ...vap("labelled", "configmaps", needs(label), { annotations: graded }),
    ...vap("unscored", "namespaces", needs("tier"), { annotations: { "policies.kyverno.io/scored": "false" } }),
    ...vap("hidden", "configmaps", { expression: "false" }, { labels: { "reports.kyverno.io/disabled": "" } }),
    ...vap("quotes", "secrets", { expression: "false", messageExpression: "'it is ' + string(object.data.word)" }),
    ...more,
  ],
});

/** It refuses a second ConfigMap with one `id`, quotes a Secret, and writes whenever it may. */
const unique = `
  const maps = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
  export default {
    rules: [${JSON.stringify(on("configmaps"))}],
    reads: { maps, secrets: { apiVersion: "v1", kind: "Secret", resource: "secrets", watch: false } },
    writes: { maps: { ...maps, verbs: ["create"] } },
    async validate({ object, namespace }, { cluster, deny, write }) {
      const id = object.data?.id;
      if (!id) return;
      await write.maps.create({ metadata: { name: "written", namespace } });
      const secret = await cluster.secrets.fetch("key", "shop");
      if (cluster.maps.list(namespace).some((it) => it.data?.id === id)) deny("taken " + atob(secret.data.word));
    },
  };`;

const config = { policies: ["policies.json"], reports: { enabled: true }, lease: { durationSeconds: 2 } };
const files = { "policies.json": policiesFor("team") };
let cluster, gateway, kubeconfig;

const start = (more = files) =>
  startGateway({ kubeconfig, config, files: more, plugins: { unique }, args: ["--namespace", "sluice"] });
const listed = async (path = "namespaces/shop/policyreports") =>
  (await cluster.request("GET", `${REPORTS}/${path}`)).body.items;
const reportOn = async (name, path?) => (await listed(path)).find(({ scope }) => scope?.name === name);
const resultsOn = async (name) =>
  Object.fromEntries(((await reportOn(name))?.results ?? []).map(({ policy, result }) => [policy, result]));
const metric = async (name, labels = {}) =>
  (await gateway.metrics())(`sluice_${name}`, { plugin: "sluice:reports", ...labels });

function rewrite(policies) {
  const path = join(gateway.folder, "policies.json");
  writeFileSync(`${path}.new`, JSON.stringify(policies));
  renameSync(`${path}.new`, path);
}

beforeAll(async () => {
  cluster = await startCluster();
  const plugins = [{ name: "unique", module: "unique.mjs" }];
  const folder = folderWith({ ...files, "unique.mjs": unique, "config.json": { version: 1, ...config, plugins } });
  const { stdout } = await runSluice(["manifests", "--config", join(folder, "config.json"), "--namespace", "sluice"])
    .ended;
  for (const name of ["shop", "sluice"]) await cluster.request("POST", "/api/v1/namespaces", { metadata: { name } });
  await cluster.apply(join(folderWith({ "all.yaml": stdout }), "all.yaml"));
  kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("sluice", "sluice"));
  await cluster.request("POST", "/api/v1/namespaces/shop/secrets", {
    metadata: { name: "key" },
    stringData: { word: "marzipan" },
  });
  await cluster.request("POST", MAPS, { metadata: { name: "first" }, data: { id: "1" } });
  gateway = await start();
});

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

test("with the rights and CRDs from manifests, plugins and policies report on what was there before", async () => {
  await expect.poll(() => resultsOn("first")).toEqual({ unique: "pass", "vap/labelled": "fail" });
  const { uid } = (await cluster.request("GET", `${MAPS}/first`)).body.metadata;
  expect(await reportOn("first")).toMatchObject({
    metadata: { ownerReferences: [{ kind: "ConfigMap", name: "first", uid }] },
    scope: { apiVersion: "v1", kind: "ConfigMap", namespace: "shop", uid },
    summary: { pass: 1, fail: 1 },
    results: [{}, { message: "no team", category: "Tidiness", severity: "low", scored: true }],
  });
  await expect.poll(async () => (await reportOn("shop", "clusterpolicyreports"))?.summary.warn).toBe(1);
  expect(await reportOn("sluice", "clusterpolicyreports")).toBeUndefined();
});

test("a report follows its object, and what its policies read", async () => {
  await cluster.request("PATCH", `${MAPS}/first`, { metadata: { labels: { team: "a" } } });
  await expect.poll(() => resultsOn("first")).toEqual({ unique: "pass", "vap/labelled": "pass" });
  await cluster.request("POST", MAPS, { metadata: { name: "second" }, data: { id: "1" } });
  await expect.poll(() => resultsOn("first")).toMatchObject({ unique: "fail" });
  expect((await cluster.request("GET", `${MAPS}/written`)).status).toBe(404);
});

test("no report holds the value of a Secret", async () => {
  await expect.poll(async () => (await reportOn("key"))?.results[0].message).toBe("it is (hidden)");
  expect((await reportOn("first")).results[0].message).toBe("taken (hidden)");
  expect(JSON.stringify(await listed())).not.toMatch(/marzipan|bWFyemlwYW4/);
});

test("a report that is edited or deleted comes back", async () => {
  const pathOf = async (name) => `${REPORTS}/namespaces/shop/policyreports/${(await reportOn(name)).metadata.name}`;
  await cluster.request("PATCH", await pathOf("first"), { results: [] });
  await cluster.request("DELETE", await pathOf("second"));
  await expect.poll(() => resultsOn("first")).toMatchObject({ unique: "fail" });
  await expect.poll(() => resultsOn("second")).toMatchObject({ unique: "fail" });
});

test("a restart writes only what has changed meanwhile, and leaves the reports of others alone", async () => {
  await cluster.request("POST", MAPS, { metadata: { name: "third" } });
  await expect.poll(() => reportOn("third")).toBeDefined();
  await gateway.stop();
  const { metadata, ...copy } = await reportOn("third");
  const others = {
    ...copy,
    metadata: { name: "of-kyverno", labels: metadata.labels },
    scope: { ...copy.scope, name: "x" },
  };
  await cluster.request("POST", `${REPORTS}/namespaces/shop/policyreports`, others);
  await cluster.request("DELETE", `${MAPS}/third`);
  const before = (await listed()).filter(({ scope }) => scope.name !== "third");
  gateway = await start();
  await expect.poll(() => reportOn("third")).toBeUndefined();
  await expect.poll(() => metric("controller_reconciles_total")).toBeGreaterThan(before.length + 5);
  expect(await listed()).toEqual(before);
});

test("reports follow the policies, and a missing right is told", async () => {
  const { items, ...list } = policiesFor("owner", vap("unread", "services", needs("team")));
  rewrite({ ...list, items: items.filter(({ metadata }) => metadata.name !== "quotes") });
  await expect.poll(() => resultsOn("first")).toMatchObject({ "vap/labelled": "fail" });
  await expect.poll(() => reportOn("key")).toBeUndefined();
  await expect.poll(() => metric("background_trouble")).toBe(1);
  expect(gateway.logs()).toMatch(/cannot watch services: .*forbidden/);
  await cluster.request("DELETE", `${MAPS}/second`);
  await expect.poll(() => reportOn("second")).toBeUndefined();
});

test("Kyverno's policies tell errors and exceptions, and can keep out of reports", async () => {
  const object = (kind, name, spec) => ({ apiVersion: "policies.kyverno.io/v1", kind, metadata: { name }, spec });
  const matchConstraints = { resourceRules: [on("configmaps")] };
  const vpol = (name, expression, evaluation?) =>
    object("ValidatingPolicy", name, { matchConstraints, evaluation, validations: [{ expression }] });
  const items = [
    vpol("errs", "object.data.missing == 'x'"),
    vpol("excepted", "false"),
    vpol("scans-only", "false", { admission: { enabled: false } }),
    vpol("unscanned", "false", { background: { enabled: false } }),
    object("PolicyException", "why-not", { policyRefs: [{ kind: "ValidatingPolicy", name: "excepted" }] }),
  ];
  rewrite({ apiVersion: "v1", kind: "List", items });
  await expect
    .poll(() => resultsOn("first"))
    .toEqual({ unique: "pass", "vpol/errs": "error", "vpol/excepted": "skip", "vpol/scans-only": "fail" });
  expect(JSON.stringify(await reportOn("first"))).toContain('"exceptions":"why-not"');
  await expect.poll(() => metric("background_trouble")).toBe(0);
});
