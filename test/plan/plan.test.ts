import { describe, expect, test, vi } from "vitest";
import { groupOf } from "../../src/kube/objects.ts";
import { instantiate } from "../../src/plan/code.ts";
import { resolveConfig } from "../../src/plan/config/load.ts";
import { declare } from "../../src/plan/declaration.ts";
import { changedNames, changesModuleCode, newNeeds, outgoingPolicies } from "../../src/plan/difference.ts";
import { indexFunctionsOf } from "../../src/plan/indexes.ts";
import { planLocally } from "../../src/plan/local.ts";
import { buildPlan } from "../../src/plan/plan.ts";
import { PROFILES } from "../../src/plugins/catalogue.ts";
import { folderWith } from "../support/gateway.ts";
import { pluginSource, POD_RULE } from "../support/plugins.ts";

const reading = (resource) =>
  `reads: { it: { apiVersion: "example.com/v1", kind: "X", resource: "${resource}" } }, validate() {}`;
const folder = folderWith({
  "maps.mjs": pluginSource(reading("configmaps")),
  "services.mjs": pluginSource(reading("services")),
  "chosen.mjs": `export default ({ resource }) => ({ rules: [${JSON.stringify(POD_RULE)}], validate() {},
    reads: { it: { apiVersion: "example.com/v1", kind: "X", resource } } });`,
});
const entry = (name, more = {}) => ({ name, module: `${name}.mjs`, ...more });
const specOf = async (config) => (await resolveConfig({ version: 1, ...config }, { folder, placeOf: () => "" })).spec;
const describeHere = async (code) => declare(code, await instantiate(code));
const planOf = async (plugins, previous?, more = {}) =>
  buildPlan(await specOf({ plugins, ...more }), describeHere, previous);
const resources = (needs) => needs.map(({ resource }) => resource);

test("a plan is frozen, and plain enough for another thread", async () => {
  const plan = await planOf([entry("maps")], undefined, { profiles: ["openshift", "rancher"] });
  expect(structuredClone(plan)).toEqual(plan);
  expect([plan, plan.policies, plan.policies[0]].map(Object.isFrozen)).toEqual([true, true, true]);
});

test("a policy's needs hold what Sluice reads on its behalf", async () => {
  const exemptions = [{ reason: "lab", plugins: ["maps"], namespaceSelector: { matchLabels: { lab: "yes" } } }];
  const { policies } = await planOf([entry("maps"), entry("services")], undefined, { exemptions });
  expect(policies.map(({ needs }) => resources(needs))).toEqual([["configmaps", "namespaces"], ["services"]]);
});

test("only new code and new configs are described", async () => {
  const first = await planOf([entry("maps"), entry("chosen", { config: { resource: "a" } })]);
  const spy = vi.fn(describeHere);
  const plugins = [entry("maps", { mode: "warn" }), entry("chosen", { config: { resource: "b" } }), entry("services")];
  const second = await buildPlan(await specOf({ plugins }), spy, first);
  expect(spy.mock.calls.map(([{ name }]) => name)).toEqual(["chosen", "services"]);
  expect([first.version, second.version]).toEqual([1, 2]);
});

describe("the difference of two plans", () => {
  test("goes by name, not by place", async () => {
    const from = await planOf([entry("maps"), entry("services")]);
    const to = await planOf([entry("chosen", { config: { resource: "a" } }), entry("maps")], from);
    expect(changedNames(from, to)).toEqual({ added: ["chosen"], changed: [], removed: ["services"] });
    expect(resources(newNeeds(from, to).all)).toEqual(["a"]);
    expect(outgoingPolicies(from, to).map(({ name }) => name)).toEqual(["services"]);
    expect(changesModuleCode(from, to)).toBe(false);
  });

  test("has a policy's data at stake when it begins to enforce, and not when it stops", async () => {
    const [trial, enforcing] = [await planOf([entry("maps", { mode: "audit" })]), await planOf([entry("maps")])];
    expect(newNeeds(trial, enforcing)).toMatchObject({ all: [], enforced: [{ resource: "configmaps" }] });
    expect(newNeeds(enforcing, trial)).toEqual({ all: [], enforced: [] });
    expect(newNeeds(undefined, trial)).toMatchObject({ all: [{ resource: "configmaps" }], enforced: [] });
  });
});

test("built-in indexes that share a kind and a name are one function", async () => {
  const seen = new Map();
  for (const profile of Object.keys(PROFILES)) {
    const plugins = PROFILES[profile].plugins.map(({ name }) => ({ name }));
    const { plan, plugins: made } = await planLocally(await specOf({ profiles: [profile], plugins }));
    for (const policy of plan.policies) {
      for (const { kind, id, keys } of indexFunctionsOf(policy, made.get(policy.key))) {
        const name = `${groupOf(kind.apiVersion)} ${kind.resource} ${id}`;
        expect(String(seen.get(name) ?? keys), name).toBe(String(keys));
        seen.set(name, keys);
      }
    }
  }
  expect(seen.size).toBeGreaterThan(10);
});
