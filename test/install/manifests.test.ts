import { expect, test } from "vitest";
import { parseImage } from "../../src/install/settings.ts";
import { find, objectsIn } from "../support/helm.ts";
import { pluginSource } from "../support/plugins.ts";
import { manifests } from "./support.ts";

const plugins = [{ name: "own", module: "own.mjs" }];
const KINDS = { nodes: "Node", services: "Service", secrets: "Secret", deployments: "Deployment", "*": "*" };
const kind = (apiVersion, resource, more) => ({ apiVersion, kind: KINDS[resource.split("/")[0]], resource, ...more });

/** The grants beyond those on the webhook configurations, as `group/resource[names]: verbs`. */
async function grantsFor(declared, config = {}) {
  const files = {
    "own.mjs": pluginSource(`...${JSON.stringify(declared)}, validate() {}`, { resources: ["configmaps"] }),
  };
  const { rules } = find(objectsIn(await manifests({ plugins, ...config }, { files })), "ClusterRole");
  return rules
    .filter(({ apiGroups }) => apiGroups[0] !== "admissionregistration.k8s.io")
    .map((it) => `${it.apiGroups}/${it.resources}${it.resourceNames ? `[${it.resourceNames}]` : ""}: ${it.verbs}`);
}

test("a plugin that declares nothing is granted nothing", async () => {
  expect(await grantsFor({})).toEqual([]);
});

test("each declaration gets the least verbs that serve it", async () => {
  const reads = {
    watched: kind("v1", "nodes"),
    neverFetched: kind("v1", "services", { verbs: [] }),
    live: kind("apps/v1", "deployments", { watch: false }),
    byName: kind("v1", "secrets", { watch: false, verbs: ["get"] }),
    any: kind("*", "*", { watch: false, verbs: ["list"] }),
  };
  const writes = {
    nodes: kind("v1", "nodes", { verbs: ["patch"] }),
    status: kind("apps/v1", "deployments/status", { verbs: ["update"] }),
  };
  const permissions = [{ apiGroups: ["x.io"], resources: ["roles"], resourceNames: ["view"], verbs: ["bind"] }];
  expect(await grantsFor({ reads, writes, permissions })).toEqual([
    "/nodes: get,list,patch,watch",
    "/secrets: get",
    "/services: list,watch",
    "*/*: list",
    "apps/deployments: get,list",
    "apps/deployments/status: update",
    "x.io/roles[view]: bind",
  ]);
});

test("access reviews are granted only if the API server is asked", async () => {
  const reviews = "authorization.k8s.io/subjectaccessreviews: create";
  const fromSnapshot = await grantsFor({ authorizes: true }, { authorization: "snapshot" });
  expect(fromSnapshot).toHaveLength(4);
  expect(await grantsFor({ authorizes: true })).toEqual([reviews, ...fromSnapshot]);
});

test("the Role names its Lease and Secret, which are supplied empty and can be put back", async () => {
  const objects = objectsIn(await manifests({ lease: { name: "leader" } }));
  expect(
    find(objects, "Role").rules.map(({ resources, resourceNames = resources, verbs }) => [...resourceNames, ...verbs]),
  ).toEqual([
    ["leader", "get", "update"],
    ["leases", "create"],
    ["sluice-tls", "get", "update", "watch"],
    ["secrets", "create"],
  ]);
  for (const object of [find(objects, "Lease", "leader"), find(objects, "Secret", "sluice-tls")])
    expect(Object.keys(object)).toEqual(["apiVersion", "kind", "metadata"]);
});

test("the objects hold no CRD or SCC to reset or delete, but the grant to create them, unless switched off", async () => {
  const config = { plugins: [{ name: "security.openshift.io/SecurityContextConstraint" }] };
  const printed = async (...args) => objectsIn(await manifests(config, { args }));
  const [objects, crds] = await Promise.all([printed(), printed("--output=crds")]);
  expect(objects.filter(({ kind }) => /CustomResource|SecurityContext/.test(kind))).toEqual([]);
  expect(find(objects, "ClusterRole", "sluice:openshift-defaults").rules[1].resourceNames).toEqual(
    crds.map(({ metadata }) => metadata.name),
  );
  expect(find(await printed("--no-openshift-defaults"), "ClusterRole", "sluice:openshift-defaults")).toBeUndefined();
});

const PROJECT = {
  "lib/words.cjs": 'module.exports = require("./more");',
  "lib/more.json": [1],
  "lib/types.ts": "export type A = 1;",
  "token.json": '"s3cret"',
  "package.json": {
    type: "module",
    imports: { "#lib/*": "./lib/*" },
    dependencies: { a: "https://s3cret@example.com" },
  },
  "tsconfig.json": '{ // shared\n "extends": "./base" }',
  "base.json": { compilerOptions: { paths: { "@lib/*": ["./lib/*"] } } },
  "node_modules/some/index.js": "",
};

const shipping = (lines) =>
  manifests({ plugins }, { files: { ...PROJECT, "own.mjs": `${lines}\n${pluginSource("validate() {}")}` } });

test.each([
  'import "#lib/words.cjs";',
  'import "@lib/words.cjs";',
  'export const later = () => import(new URL("lib/words.cjs", import.meta.url));',
  'import { createRequire } from "node:module"; export const later = () => createRequire(import.meta.url)("./lib/words.cjs");',
])("ships all that is needed for %s, and nothing else", async (lines) => {
  const printed = await shipping(`${lines} console.assert("./token.json"); // "./lib/types.ts"`);
  expect(Object.keys(find(objectsIn(printed), "ConfigMap").data).sort()).toEqual(
    "base.json lib__more.json lib__words.cjs own.mjs package.json sluice.yaml tsconfig.json".split(" "),
  );
  expect(printed).not.toContain("s3cret");
});

test.each([
  ['import "some";', /would not load in a pod: .*own.mjs:1:8: Could not resolve "some"/],
  [
    'await import(new URL(["lib", "words", ".cjs"].join("/").replace("/.", "."), import.meta.url));',
    /would not load in a pod.*words.cjs/,
  ],
  ['export const token = () => new URL("token.json", import.meta.url);', /reads token.json, which a pod would lack/],
])("fails for %s, which a pod could not run", async (lines, message) => {
  await expect(shipping(lines)).rejects.toThrow(message);
});

test("refuses a folder for recordings that a pod cannot write", async () => {
  await expect(manifests({ recording: { directory: "recordings" } })).rejects.toThrow("must be a full path");
});

test("modules that no ConfigMap can hold are refused, with the cause", async () => {
  const source = pluginSource("validate() {}");
  const outside = { "in/config.json": { version: 1, plugins: [{ name: "own", module: "../own.mjs" }] } };
  await expect(
    manifests({}, { files: { ...outside, "own.mjs": source }, args: ["--config", "in/config.json"] }),
  ).rejects.toThrow("use a relative path inside the config's folder");
  await expect(manifests({ plugins }, { files: { "own.mjs": `${source}//${"x".repeat(2 ** 20)}` } })).rejects.toThrow(
    "at most 1 MiB",
  );
  const twins = { "own.mjs": `import "./a/b.mjs"; import "./a__b.mjs"; ${source}`, "a/b.mjs": "", "a__b.mjs": "" };
  await expect(manifests({ plugins }, { files: twins })).rejects.toThrow("the same key as a/b.mjs");
});

test.each([
  ["sluice", { repository: "sluice" }],
  ["sluice:1", { repository: "sluice", tag: "1" }],
  ["host:5000/a/sluice", { repository: "host:5000/a/sluice" }],
  [
    `host:5000/sluice:1@sha256:${"a".repeat(64)}`,
    { repository: "host:5000/sluice", tag: "1", digest: `sha256:${"a".repeat(64)}` },
  ],
  ["sluice:", undefined],
  ["a b", undefined],
])("the image %s", (text, image) => {
  expect(parseImage(text)).toEqual(image);
});

test.each(["rancher", "gardener"])("%s has rights to Leases in Sluice's namespace alone", async (profile) => {
  const objects = objectsIn(await manifests({ profiles: [profile] }));
  const onLeases = objects.flatMap(({ kind, metadata, rules = [] }) =>
    rules.filter((it) => it.resources.includes("leases")).map(({ verbs }) => ({ kind, in: metadata.namespace, verbs })),
  );
  expect(onLeases.filter((it) => it.in !== "sluice")).toEqual([]);
  expect(onLeases).toContainEqual({ kind: "Role", in: "sluice", verbs: ["create", "delete", "get", "list", "update"] });
});
