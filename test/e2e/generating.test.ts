import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";

const GROUP = "policies.kyverno.io";
const KINDS = ["GeneratingPolicy", "NamespacedGeneratingPolicy", "MutatingPolicy"];
const SYNC = { synchronize: { enabled: true } };
const EXISTING = { generateExisting: { enabled: true } };

const pluralOf = (kind) => kind.toLowerCase().replace(/y$/, "ies");
const definitionOf = (kind) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${pluralOf(kind)}.${GROUP}` },
  spec: {
    group: GROUP,
    scope: kind.startsWith("Namespaced") ? "Namespaced" : "Cluster",
    names: { kind, plural: pluralOf(kind) },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
});

/** Each test's triggers have the label `for`, with the name of its policy. */
const on = (resource, name, operations = ["CREATE"]) => ({
  resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations, resources: [resource] }],
  objectSelector: { matchLabels: { for: name } },
});
const policyOf = (kind, metadata, spec) => ({ apiVersion: `${GROUP}/v1`, kind, metadata, spec });
const yamlOf = (rest, kind = "ConfigMap") => ({
  template: { interpolate: "cel", value: `apiVersion: v1\nkind: ${kind}\n${rest}` },
});
const besideTrigger = (data = "{ a: b }") =>
  yamlOf(`metadata: { name: "(( object.metadata.name ))", namespace: shop }\ndata: ${data}`);
const generating = (name, evaluation, generate = besideTrigger(), more = {}) =>
  policyOf(
    "GeneratingPolicy",
    { name },
    { evaluation, matchConstraints: on("serviceaccounts", name), generate: [generate], ...more },
  );
const labelling = (labels) => [
  {
    patchType: "ApplyConfiguration",
    applyConfiguration: { expression: `Object{metadata: Object.metadata{labels: ${labels}}}` },
  },
];

const files = { "policies.json": generating("filed", SYNC) };
const config = {
  profiles: ["kyverno"],
  policies: ["policies.json"],
  reports: { enabled: false },
  lease: { durationSeconds: 2 },
};
let cluster, gateway, kubeconfig;

const start = (more = {}) =>
  startGateway({ kubeconfig, config: { ...config, ...more }, files, register: true, args: ["--namespace", "sluice"] });
const pathOf = (resource, name = "", namespace = "shop") => `/api/v1/namespaces/${namespace}/${resource}/${name}`;
const policyPath = ({ kind, metadata: { name, namespace } }) =>
  `/apis/${GROUP}/v1/${namespace ? `namespaces/${namespace}/` : ""}${pluralOf(kind)}/${name}`;
const create = (resource, name, policy, rest = {}, namespace = "shop") =>
  cluster.request("POST", pathOf(resource, "", namespace), { metadata: { name, labels: { for: policy } }, ...rest });
const trigger = (name, policy) => create("serviceaccounts", name, policy);
const remove = (...which) => cluster.request("DELETE", pathOf(...which));
const read = (...which) =>
  cluster.request("GET", pathOf(...which)).then(({ status, body }) => (status === 200 ? body : undefined));
const dataOf = async (name) => (await read("configmaps", name))?.data;
const statusOf = async (policy) => (await cluster.request("GET", policyPath(policy))).body.status?.conditionStatus;
const metric = async (name, plugin) => (await gateway.metrics())(`sluice_${name}`, { plugin });

async function add(policy) {
  const { status, body } = await cluster.request("POST", policyPath(policy).replace(/[^/]+$/, ""), policy);
  expect(status, body.message).toBe(201);
  return policy;
}

/** Resolves once the policy has dealt with a trigger that came after all the others. */
async function settled(policy, name = `last-${Math.random().toString(36).slice(2)}`) {
  await trigger(name, policy);
  await expect.poll(() => dataOf(name)).toBeDefined();
}

async function grant(name, resources, verbs) {
  await cluster.kubectl(["create", "clusterrole", name, `--resource=${resources}`, `--verb=${verbs}`]);
  await cluster.kubectl([
    "create",
    "clusterrolebinding",
    name,
    `--clusterrole=${name}`,
    "--serviceaccount=sluice:sluice",
  ]);
}

beforeAll(async () => {
  cluster = await startCluster();
  const folder = folderWith({ ...files, "config.json": { version: 1, ...config } });
  const { stdout } = await runSluice(["manifests", "--config", join(folder, "config.json")]).ended;
  for (const name of ["shop", "blog", "sluice"])
    await cluster.request("POST", "/api/v1/namespaces", { metadata: { name } });
  await cluster.apply(KINDS.map(definitionOf));
  await cluster.apply(join(folderWith({ "all.yaml": stdout }), "all.yaml"));
  kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("sluice", "sluice"));
  gateway = await start();
});

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

test("with the rights from manifests, an object is made, restored, and removed with its trigger", async () => {
  await cluster.request("POST", `${pathOf("serviceaccounts")}?dryRun=All`, {
    metadata: { name: "dry", labels: { for: "filed" } },
  });
  await trigger("one", "filed");
  await expect.poll(() => dataOf("one")).toEqual({ a: "b" });
  await cluster.request("PATCH", pathOf("configmaps", "one"), { data: { a: "edited", c: "added" } });
  await expect.poll(() => dataOf("one")).toEqual({ a: "b" });
  await remove("configmaps", "one");
  await expect.poll(() => dataOf("one")).toEqual({ a: "b" });

  const { labels, annotations } = (await read("configmaps", "one")).metadata;
  await cluster.request("POST", pathOf("configmaps"), {
    metadata: { name: "copy", labels, annotations },
    data: { a: "c" },
  });
  await remove("serviceaccounts", "one");
  await expect.poll(() => dataOf("one")).toBeUndefined();
  await settled("filed");
  expect([await dataOf("copy"), await dataOf("dry")]).toEqual([{ a: "c" }, undefined]);
});

test("someone else's object is left alone, and one goes when its trigger stops matching", async () => {
  await create("configmaps", "taken", "nobody", { data: { mine: "yes" } });
  await trigger("taken", "filed");
  await settled("filed", "two");
  expect(gateway.logs()).toContain("ConfigMap shop/taken");
  for (const name of ["taken", "two"])
    await cluster.request("PATCH", pathOf("serviceaccounts", name), { metadata: { labels: null } });
  await expect.poll(() => dataOf("two")).toBeUndefined();
  expect(await dataOf("taken")).toEqual({ mine: "yes" });
});

test("older triggers count only with generateExisting, and objects go with their policy unless orphaned", async () => {
  const orphans = { ...SYNC, ...EXISTING, orphanDownstreamOnPolicyDelete: { enabled: true } };
  const policies = [
    generating("new", SYNC),
    generating("all", { ...SYNC, ...EXISTING }),
    generating("orphans", orphans),
  ];
  for (const policy of policies) {
    await trigger(`old-${policy.metadata.name}`, policy.metadata.name);
    await add(policy);
  }
  await settled("new", "fresh");
  for (const name of ["old-all", "old-orphans"]) await expect.poll(() => dataOf(name)).toBeDefined();
  expect(await dataOf("old-new")).toBeUndefined();
  for (const policy of policies.reverse()) await cluster.request("DELETE", policyPath(policy));
  for (const name of ["old-all", "fresh"]) await expect.poll(() => dataOf(name)).toBeUndefined();
  expect(await dataOf("old-orphans")).toBeDefined();
});

test("a missing right is told, and then a clone follows its source", async () => {
  await create("secrets", "key", "nobody", { stringData: { word: "marzipan" } }, "blog");
  const clone = { expression: 'generator.Apply("shop", [resource.Get("v1", "secrets", "blog", "key")])' };
  const policy = await add(generating("clones", SYNC, clone));
  await trigger("wants-key", "clones");
  await expect
    .poll(() => statusOf(policy))
    .toMatchObject({ ready: false, message: expect.stringContaining("forbidden") });
  expect(await metric("background_trouble", "gpol/clones")).toBe(1);
  expect(gateway.logs()).toMatch(/gpol\/clones.*forbidden/);

  await grant("secrets", "secrets", "get,list,watch,create,update,delete");
  const wordOf = async () => atob((await read("secrets", "key"))?.data.word ?? "");
  await expect.poll(wordOf).toBe("marzipan");
  await expect.poll(() => statusOf(policy)).toMatchObject({ ready: true });
  await cluster.request("PATCH", pathOf("secrets", "key", "blog"), { stringData: { word: "nougat" } });
  await expect.poll(wordOf).toBe("nougat");
  await remove("secrets", "key", "blog");
  await expect.poll(() => read("secrets", "key")).toBeUndefined();
  await cluster.request("DELETE", policyPath(policy));
});

test("a policy is not set off by what it makes, and a tenant's stays at home", async () => {
  const child = (namespace) =>
    yamlOf(`metadata: { name: "(( object.metadata.name ))-x", namespace: ${namespace}, labels: { for: breeds } }`);
  const spec = (namespace) => ({ matchConstraints: on("configmaps", "breeds"), generate: [child(namespace)] });
  await add(policyOf("NamespacedGeneratingPolicy", { name: "breeds", namespace: "shop" }, spec("shop")));
  const strays = await add(policyOf("NamespacedGeneratingPolicy", { name: "strays", namespace: "shop" }, spec("blog")));
  await create("configmaps", "abroad", "breeds", {}, "blog");
  for (const name of ["first", "second"]) {
    await create("configmaps", name, "breeds");
    await expect.poll(() => read("configmaps", `${name}-x`)).toBeDefined();
  }
  await expect
    .poll(() => statusOf(strays))
    .toMatchObject({ message: expect.stringContaining("outside its namespace") });
  for (const which of [["first-x-x"], ["abroad-x"], ["first-x", "blog"]])
    expect(await read("configmaps", ...which)).toBeUndefined();
  await cluster.request("DELETE", policyPath(strays));
});

test("an update and a deletion can trigger, with the object as it was", async () => {
  const generate = besideTrigger('{ was: "(( oldObject.metadata.labels.step ))" }');
  generate.template.value = generate.template.value.replace("object.metadata.name", "oldObject.metadata.name");
  const policy = generating("history", {}, generate, {
    matchConstraints: on("serviceaccounts", "history", ["UPDATE", "DELETE"]),
  });
  await trigger("changing", "history");
  await add(policy);
  let step = 0;
  const change = () =>
    cluster.request("PATCH", pathOf("serviceaccounts", "changing"), { metadata: { labels: { step: `${++step}` } } });
  await expect.poll(() => change().then(() => dataOf("changing")), { interval: 500 }).toBeDefined();
  await change();
  await expect.poll(() => dataOf("changing")).toEqual({ was: `${step - 1}` });
  await remove("serviceaccounts", "changing");
  await expect.poll(() => dataOf("changing")).toEqual({ was: `${step}` });
});

test("mutateExisting changes stored objects, and its targets for each trigger, but never without end", async () => {
  const evaluation = { mutateExisting: { enabled: true } };
  const mutating = (name, spec) =>
    policyOf(
      "MutatingPolicy",
      { name },
      { evaluation, matchConstraints: on("configmaps", name, ["CREATE", "UPDATE"]), ...spec },
    );
  const labelsOf = async (name) => (await read("configmaps", name)).metadata.labels;
  for (const name of ["tier", "grows", "target"]) await create("configmaps", name, name);
  await add(mutating("tier", { mutations: labelling('{"tier": "basic"}') }));
  const grows = await add(
    mutating("grows", { mutations: labelling('{"n": object.metadata.labels.?n.orValue("") + "x"}') }),
  );
  await add(
    mutating("echo", {
      targetMatchConstraints: on("configmaps", "target"),
      mutations: labelling('{"last": request.name}'),
    }),
  );
  await expect.poll(() => labelsOf("tier")).toMatchObject({ tier: "basic" });
  await expect.poll(() => statusOf(grows)).toMatchObject({ message: expect.stringContaining("adds up") });
  expect(await labelsOf("grows")).toEqual({ for: "grows" });
  for (const name of ["ping", "pong"]) {
    await create("configmaps", name, "echo");
    await expect.poll(() => labelsOf("target")).toMatchObject({ last: name });
  }
});

test("the next holder does what was missed, and nothing twice", async () => {
  await add(generating("once", {}));
  await add(generating("chance", SYNC, besideTrigger('{ word: "(( random() ))" }')));
  const leaving = await add(generating("leaving", SYNC));
  for (const [policy, name] of [
    ["once", "discarded"],
    ["chance", "password"],
    ["leaving", "left"],
    ["filed", "lost"],
    ["filed", "orphan"],
  ])
    await settled(policy, name);
  const password = await read("configmaps", "password");
  await gateway.stop();
  await cluster.request("DELETE", "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/sluice");
  for (const name of ["discarded", "lost"]) await remove("configmaps", name);
  await remove("serviceaccounts", "orphan");
  await trigger("missed", "once");
  await cluster.request("DELETE", policyPath(leaving));

  gateway = await start();
  for (const name of ["missed", "lost"]) await expect.poll(() => dataOf(name)).toBeDefined();
  for (const name of ["left", "orphan"]) await expect.poll(() => dataOf(name)).toBeUndefined();
  for (const policy of ["once", "chance"]) await settled(policy);
  expect(await dataOf("discarded")).toBeUndefined();
  expect(await read("configmaps", "password")).toEqual(password);
});

test("a policy on trial, or one that an exemption keeps away, makes and removes nothing", async () => {
  await gateway.stop();
  const exemptions = [{ reason: "test", objectSelector: { matchLabels: { spared: "yes" } } }];
  gateway = await start({ plugins: [{ name: "gpol/filed", mode: "audit" }], exemptions });
  await trigger("on-trial", "filed");
  await remove("serviceaccounts", "lost");
  await cluster.request("POST", pathOf("serviceaccounts"), {
    metadata: { name: "spared", labels: { for: "once", spared: "yes" } },
  });
  await settled("once");
  expect([await dataOf("on-trial"), await dataOf("spared"), await dataOf("lost")]).toEqual([
    undefined,
    undefined,
    { a: "b" },
  ]);
});
