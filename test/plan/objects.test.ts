import { join } from "node:path";
import { expect, test } from "vitest";
import { planHooks } from "../../src/admission/hooks.ts";
import { stateSource } from "../../src/cluster/state-source.ts";
import { resolveConfig } from "../../src/plan/config/load.ts";
import { planLocally } from "../../src/plan/local.ts";
import { withObjects } from "../../src/plan/objects/read.ts";
import { Shelf } from "../../src/plan/objects/shelf.ts";
import { folderWith, runSluice } from "../support/gateway.ts";
import { exceptionFor, matching, validatingPolicy } from "../support/policy-objects.ts";

const newShelf = () => new Shelf({ exceptionNamespaces: ["sluice"], httpHosts: [] });
const many = (count, make) => Array.from({ length: count }, (_, at) => make(String(at).padStart(3, "0")));

async function planOf(objects, config = {}) {
  const origin = { folder: ".", placeOf: () => "config" };
  const { spec } = await resolveConfig({ version: 1, profiles: ["kyverno"], ...config }, origin);
  return (await planLocally(await withObjects(spec, stateSource(objects), "sluice"))).plan;
}

const objectHooks = async (objects) => planHooks((await planOf(objects)).policies).filter((it) => it.objects);

test("a change touches only the policies that it concerns", async () => {
  const shelf = newShelf();
  const changed = async (...objects) => {
    for (const object of objects) shelf.put(object);
    return [...(await shelf.settle()).findings.keys()];
  };
  await changed(validatingPolicy("a", "true"), validatingPolicy("b", "true"));
  expect(await changed({ ...validatingPolicy("a", "true"), status: { seen: true } })).toEqual([]);
  expect(await changed(exceptionFor("sluice/e", "b"))).toEqual(["PolicyException sluice/e", "ValidatingPolicy b"]);
  expect(await changed(exceptionFor("shop/e", "a"))).toEqual(["PolicyException shop/e"]);
});

test("the version that stays in force loses an exception that is deleted", async () => {
  const shelf = newShelf();
  for (const object of [validatingPolicy("a", "false"), exceptionFor("sluice/e", "a")]) shelf.put(object);
  await shelf.settle();
  shelf.put(validatingPolicy("a", "has("));
  shelf.delete("PolicyException sluice/e");
  const { policy, fault } = (await shelf.settle()).findings.get("ValidatingPolicy a");
  expect(fault.reason).toBe("Invalid");
  expect(JSON.parse(policy.source.json)).toMatchObject([{ spec: { validations: [{ expression: "false" }] } }]);
});

test("a namespace has room for so many policies, and one that goes makes room", async () => {
  const shelf = newShelf();
  for (const object of many(101, (at) => validatingPolicy(`shop/p${at}`, "true"))) shelf.put(object);
  shelf.put(validatingPolicy("blog/p", "true"));
  const faulty = [...(await shelf.settle()).findings.values()].filter(({ fault }) => fault);
  expect(faulty).toMatchObject([{ title: "NamespacedValidatingPolicy shop/p100", fault: { reason: "OverLimit" } }]);
  shelf.delete("NamespacedValidatingPolicy shop/p000");
  expect((await shelf.settle()).findings.get(faulty[0].title).policy.name).toBe("vpol/shop/p100");
});

test("a namespace has room for so many webhooks", async () => {
  const timed = (at) => validatingPolicy(`shop/p${at}`, "true", { webhookConfiguration: { timeoutSeconds: +at + 1 } });
  const { policies, notices } = await planOf(many(20, timed));
  expect(planHooks(policies).filter((it) => it.objects)).toHaveLength(16);
  expect(notices).toHaveLength(4);
});

test("past so many webhooks, Sluice tests the selectors, and what all leave out stays out", async () => {
  const notSystem = { key: "kubernetes.io/metadata.name", operator: "NotIn", values: ["kube-system"] };
  const selecting = (key) => (at) =>
    validatingPolicy(`p${at}`, "false", {
      matchConstraints: matching("configmaps", { [key]: { matchLabels: { at }, matchExpressions: [notSystem] } }),
    });
  expect(await objectHooks(many(3, selecting("objectSelector")))).toHaveLength(3);
  expect(await objectHooks(many(40, selecting("objectSelector")))).toMatchObject([{ untested: "objectSelector" }]);
  expect(await objectHooks(many(140, selecting("namespaceSelector")))).toMatchObject([
    { settings: { namespaceSelector: { matchExpressions: [notSystem] } } },
  ]);
  const pooled = await objectHooks(many(300, (at) => validatingPolicy(`team-${at}/p`, "false")));
  expect(pooled.length).toBeLessThanOrEqual(32);
  expect(pooled.flatMap(({ settings }) => settings.namespaceSelector.matchExpressions[0].values)).toHaveLength(300);
});

test("the closest listing sets an object's mode", async () => {
  const objects = ["a", "b", "shop/c", "d"].map((name) => validatingPolicy(name, "true"));
  const plugins = [
    { name: "vpol/shop/*", mode: "warn" },
    { name: "vpol/b", mode: "enforce" },
    { name: "vpol/d", enabled: false },
  ];
  const { policies } = await planOf(objects, { kyverno: { mode: "audit" }, plugins });
  expect(Object.fromEntries(policies.map(({ name, mode }) => [name, mode]))).toEqual({
    "policies.kyverno.io/guard": "audit",
    "vpol/a": "audit",
    "vpol/b": "enforce",
    "vpol/shop/c": "warn",
  });
});

test("commands take the policies from the state, and name those that cannot run", async () => {
  const reader = (name, resource) =>
    validatingPolicy(name, `size(resource.List('v1', '${resource}'${name.includes("/") ? "" : ", ''"}).items) > 0`);
  const folder = folderWith({
    "config.json": { version: 1, profiles: ["kyverno"] },
    "state/policies.json": {
      apiVersion: "v1",
      kind: "List",
      items: [reader("reads", "endpoints"), reader("blog/reads", "secrets"), validatingPolicy("odd", "unknown()")],
    },
    "object.json": { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "default" } },
  });
  const run = (...args) =>
    runSluice([...args, "--config", join(folder, "config.json"), "--state", join(folder, "state")]).ended;
  const review = await run("review", join(folder, "object.json"));
  expect(review.stdout).toContain("reads says no");
  expect(review.stderr).toContain("ValidatingPolicy odd: spec.validations[0].expression");
  const { stdout } = await run("manifests");
  expect(stdout).toContain("endpoints");
  expect(stdout).not.toContain("sluice-plugins");
});
