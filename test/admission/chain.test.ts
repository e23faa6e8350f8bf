import { describe, expect, test } from "vitest";
import { planHooks } from "../../src/admission/hooks.ts";
import { folderWith } from "../support/gateway.ts";
import { createJudge } from "../support/judge.ts";
import { namespace, pluginSource, pod, POD_RULE } from "../support/plugins.ts";

/** Each plugin is a source, or `[source, its entry in the config]`. They are named p0, p1 and so on. */
function judgeOf(plugins, state = []) {
  const parts = plugins.map((plugin) => [plugin].flat());
  const folder = folderWith(Object.fromEntries(parts.map(([source], at) => [`p${at}.mjs`, source])));
  return createJudge({
    folder,
    state,
    plugins: parts.map(([, entry], at) => ({ name: `p${at}`, module: `p${at}.mjs`, ...entry })),
  });
}

const denying = (rule) => pluginSource(`validate: (_, { deny }) => deny("no")`, rule);
const configMaps = `writes: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps", verbs: ["create"] } }`;

describe("the chain", () => {
  test("each mutator sees the one before it, async or not, and a second pass adds nothing", async () => {
    const judge = await judgeOf([
      pluginSource(`async mutate({ object }) { await null; object.metadata.labels ??= { first: "1" }; }`),
      pluginSource(`mutate({ object }) { object.metadata.labels.second = object.metadata.labels.first + "2"; }`),
    ]);
    const { patch, object } = await judge.mutate({ object: pod("web", { unknown: { big: 9007199254740993n } }) });
    expect(patch).toEqual([{ op: "add", path: "/metadata/labels", value: { first: "1", second: "12" } }]);
    expect(await judge.mutate({ object })).toMatchObject({ allowed: true, patch: undefined });
  });

  test("a constant that one mutator adds is not edited by the next for later requests", async () => {
    const judge = await judgeOf([
      `const sidecar = { name: "sidecar", env: [] }; ${pluginSource("mutate: ({ object }) => void object.spec.containers.push(sidecar)", { reinvocationPolicy: "Never" })}`,
      pluginSource(
        "mutate({ object, name }) { for (const { env } of object.spec.containers) env?.includes(name) || env?.push(name); }",
      ),
    ]);
    await judge.mutate({ object: pod("first") });
    expect((await judge.mutate({ object: pod("second") })).patch).toEqual([
      { op: "add", path: "/spec/containers/1", value: { name: "sidecar", env: ["second"] } },
    ]);
  });

  test("the first refusal ends it, with all of that plugin's messages and the warnings so far", async () => {
    const judge = await judgeOf([
      pluginSource(`validate: (_, context) => context.warn("mind\\nthis")`),
      pluginSource(`validate(_, { deny }) { deny("is wrong", { field: "spec.a", code: 422 }); deny("and more"); }`),
      pluginSource(`validate: (_, context) => context.warn("never reached")`),
    ]);
    expect(await judge.validate({ object: pod() })).toMatchObject({
      allowed: false,
      code: 422,
      message: "spec.a: is wrong; and more",
      warnings: ["mind this"],
    });
  });

  test.each([
    ["throws", `validate() { throw new Error("broken"); }`, 500, "the plugin p0 failed: broken"],
    ["rejects with nothing", `validate: () => Promise.reject()`, 500, "the plugin p0 failed"],
    ["never ends", `validate: () => new Promise(() => {})`, 504, "the plugin p0 did not answer"],
    ["denies with no words and a code of success", `validate: (_, { deny }) => deny("", { code: 200 })`, 403, "p0"],
    [
      "asks for access undeclared",
      `validate: (_, { can }) => can({ verb: "get", resource: "pods" })`,
      500,
      "authorizes",
    ],
    ["uses a verb undeclared", `${configMaps}, validate: (_, { write }) => write.maps.delete("a")`, 500, "delete"],
  ])("a hook that %s refuses", async (_, members, code, message) => {
    const judge = await judgeOf([pluginSource(members)]);
    const verdict = await judge.validate({ object: pod() }, code === 504 ? 50 : 60_000);
    expect(verdict).toMatchObject({ allowed: false, code, message: expect.stringContaining(message) });
  });

  test("waitFor with no time of its own ends at the deadline", async () => {
    const judge = await judgeOf([pluginSource(`validate: (_, { waitFor }) => globalThis.waiting = waitFor(() => {})`)]);
    await judge.validate({ object: pod() }, 50);
    let ended = false;
    void globalThis.waiting.then(() => (ended = true));
    await expect.poll(() => ended, { timeout: 5000 }).toBe(true);
  });

  test("a dry run gets the same verdict and makes no write", async () => {
    const judge = await judgeOf([
      pluginSource(`${configMaps}, async mutate({ object }, { write }) {
        object.map = (await write.maps.create({ metadata: { name: "made" } })).metadata.name; }`),
    ]);
    const [real, dry] = [await judge.mutate({ object: pod() }), await judge.mutate({ object: pod(), dryRun: true })];
    expect(real.writes).toMatchObject([{ verb: "create", resource: "configmaps" }]);
    expect(dry).toEqual({ ...real, writes: [] });
  });

  test("a plugin may be an instance of a class, with getters and private fields", async () => {
    const source = `class Frozen {
      #label = "frozen";
      get rules() { return [${JSON.stringify(POD_RULE)}]; }
      get reads() { return { namespaces: { apiVersion: "v1", kind: "Namespace", resource: "namespaces" } }; }
      get controller() { return { reconcile() {} }; }
      validate({ namespace }, { cluster, deny }) {
        if (cluster.namespaces.get(namespace).metadata.labels[this.#label]) deny(this.#label);
      }
    }
    export default async () => new Frozen();`;
    const judge = await judgeOf([source], [namespace("shop", { labels: { frozen: "true" } })]);
    expect(await judge.validate({ object: pod() })).toMatchObject({ code: 403, message: "frozen" });
    expect(judge.links[0].plugin.controller).toBeDefined();
  });

  test("without a cluster, RBAC is judged from the state", async () => {
    const rbac = (kind, more) => ({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind,
      metadata: { name: "r", namespace: "shop" },
      ...more,
    });
    const judge = await judgeOf(
      [
        pluginSource(`authorizes: true, async validate({ namespace }, { can, deny }) {
          if (!(await can({ verb: "create", resource: "pods", subresource: "binding", namespace }))) deny("no"); }`),
      ],
      [
        rbac("Role", { rules: [{ apiGroups: [""], resources: ["*/binding"], verbs: ["*"] }] }),
        rbac("RoleBinding", {
          roleRef: { kind: "Role", name: "r" },
          subjects: [{ kind: "ServiceAccount", name: "bot" }],
        }),
      ],
    );
    const allowed = async (input) => (await judge.validate({ object: pod(), ...input })).allowed;
    expect(await allowed({ user: "system:serviceaccount:shop:bot" })).toBe(true);
    expect(await allowed({ user: "system:serviceaccount:shop:bot", namespace: "other" })).toBe(false);
    expect(await allowed({ user: "bot" })).toBe(false);
    expect(await allowed({ groups: ["system:masters"] })).toBe(true);
  });

  test.each([
    ["warn", ["p0 would change: /extra"], ["p0 would refuse: no"]],
    ["audit", undefined, undefined],
  ])("in %s mode a plugin changes, writes and refuses nothing", async (mode, changeWarnings, refusalWarnings) => {
    const source = pluginSource(`${configMaps}, validate: (_, { deny }) => deny("no"),
      async mutate({ object }, { write }) { object.extra = 1; await write.maps.create({ metadata: { name: "a" } }); }`);
    const judge = await judgeOf([[source, { mode }]]);
    expect(await judge.mutate({ object: pod() })).toMatchObject({
      allowed: true,
      patch: undefined,
      writes: [],
      warnings: changeWarnings,
    });
    expect(await judge.validate({ object: pod() })).toMatchObject({
      allowed: true,
      warnings: refusalWarnings,
      auditAnnotations: { "would-refuse.p0": "no" },
    });
  });
});

describe("routing", () => {
  test.each([
    [{ resources: ["*"] }, {}, true],
    [{ resources: ["*"] }, { subResource: "exec" }, false],
    [{ resources: ["pods/*"] }, {}, true],
    [{ resources: ["*/exec"] }, { subResource: "exec" }, true],
    [{ resources: ["*/exec"] }, {}, false],
    [{ operations: ["UPDATE"] }, {}, false],
    [{ apiGroups: ["apps"], resources: ["*"] }, {}, false],
    [{ apiGroups: ["*"], apiVersions: ["v2"], resources: ["*"] }, {}, false],
    [{ scope: "Cluster", resources: ["*"] }, {}, false],
    [{ scope: "Cluster", resources: ["*"] }, { object: namespace("shop") }, true],
    [{ objectSelector: { matchLabels: { a: "b" } } }, {}, false],
    [{ objectSelector: { matchExpressions: [{ key: "constructor", operator: "DoesNotExist" }] } }, {}, true],
    [{ namespaceSelector: { matchLabels: { tier: "gold" } } }, {}, true],
    [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "other" } } }, {}, false],
    [{ namespaceSelector: { matchLabels: { tier: "iron" } } }, { namespace: "unknown" }, true],
  ])("the rule %j, for a pod with %j, matches: %s", async (rule, request, matches) => {
    const judge = await judgeOf([denying(rule)], [namespace("shop", { labels: { tier: "gold" } })]);
    expect((await judge.validate({ object: pod(), ...request })).allowed).toBe(!matches);
  });

  test("a rule's own path runs that rule alone", async () => {
    const judge = await judgeOf([
      denying(),
      pluginSource(`validate: (_, { warn }) => warn("mine")`, { path: "/mine" }),
    ]);
    expect(await judge.review("/mine", { object: pod() })).toMatchObject({ allowed: true, warnings: ["mine"] });
  });

  const mutator = (name, rule) => ({
    name,
    rules: [{ ...POD_RULE, ...rule }],
    phases: ["mutate"],
    writes: [],
    mode: "enforce",
    exemptions: [],
  });

  test("rules that are called alike share one webhook", () => {
    const hooks = planHooks([
      mutator("a"),
      mutator("b", { failurePolicy: "Fail" }),
      mutator("c", { resources: ["services"] }),
    ]);
    expect(hooks).toMatchObject([{ id: "default", rules: [{ resources: ["pods"] }, { resources: ["services"] }] }]);
  });

  test("a mutator never joins a webhook that would put it ahead of an earlier one", () => {
    const lenient = { failurePolicy: "Ignore" };
    const policies = (plugins) => planHooks(plugins).map(({ settings }) => settings.failurePolicy);
    expect(policies([mutator("a"), mutator("b", lenient), mutator("c")])).toEqual([undefined, "Ignore", undefined]);
    expect(policies([mutator("a"), mutator("b", { ...lenient, resources: ["services"] }), mutator("c")])).toEqual([
      undefined,
      "Ignore",
    ]);
  });
});
