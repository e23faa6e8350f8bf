// What Sluice adds to Kubernetes' policies. test/e2e/policies.test.ts holds their meaning to the API server's.
import { expect, test } from "vitest";
import { crd, labelled, map, on, settings, vap } from "../../support/admission-policies.ts";
import { namespace, pluginSource } from "../../support/plugins.ts";
import { grantTo } from "../../support/rbac.ts";
import { judgeWith } from "./support.ts";

const object = settings();

test("modes and exemptions hold for a binding", async () => {
  const exemptions = [{ plugins: ["vap/strict"], users: ["root"], reason: "repairs" }];
  const plugins = [
    { name: "vap/tried", mode: "warn" },
    { name: "map/label", mode: "audit" },
  ];
  const label = map("label", "Object{data: {'a': 'b'}}");
  const judge = await judgeWith([vap("strict", "false"), vap("tried", "false"), label], { exemptions, plugins });
  expect(await judge.validate({ object })).toMatchObject({ allowed: false, code: 422 });
  expect(await judge.validate({ object, user: "root" })).toMatchObject({
    allowed: true,
    warnings: [expect.stringContaining("vap/tried would refuse")],
  });
  expect(await judge.mutate({ object })).toMatchObject({
    patch: undefined,
    auditAnnotations: { "would-change.label": "/data/a" },
  });
});

test("the config's selector adds to a binding's", async () => {
  const plugins = [{ name: "vap/a", webhook: { objectSelector: { matchLabels: { b: "1" } } } }];
  const judge = await judgeWith(vap("a", "false", {}, labelled({ a: "1" })), { plugins });
  const allows = async (labels) => (await judge.validate({ object: settings({}, { labels }) })).allowed;
  expect([await allows({ a: "1" }), await allows({ b: "1" }), await allows({ a: "1", b: "1" })]).toEqual([
    true,
    true,
    false,
  ]);
});

test("audited failures make one list, and a key's values are joined", async () => {
  const annotated = { auditAnnotations: [{ key: "limit", valueExpression: "string(params.data.most)" }] };
  const [policy, first] = vap(
    "a",
    ["true", { expression: "false", messageExpression: `'say "' + request.name + '"'` }],
    { ...annotated, paramKind: { apiVersion: "v1", kind: "ConfigMap" } },
    { validationActions: ["Audit"], paramRef: { name: "one" } },
  );
  const second = { ...first, metadata: { name: "b" }, spec: { ...first.spec, paramRef: { name: "two" } } };
  const state = [settings({ most: "1" }, { name: "one" }), settings({ most: "2" }, { name: "two" })];
  const { allowed, auditAnnotations } = await (
    await judgeWith([policy, first, second], { state })
  ).validate({ object });
  const item = { message: 'say "settings"', policy: "a", expressionIndex: 1, validationActions: ["Audit"] };
  expect([allowed, auditAnnotations["a.limit"]]).toEqual([true, "1, 2"]);
  expect(JSON.parse(auditAnnotations.validation_failure)).toEqual(["a", "b"].map((binding) => ({ ...item, binding })));
});

test("a shared expression is not shared across parameters", async () => {
  const limited = (name) =>
    vap(
      name,
      "size(object.data) <= int(params.data.most)",
      { paramKind: { apiVersion: "v1", kind: "Secret" } },
      { paramRef: { name } },
    );
  const secret = (name, most) => ({ ...settings({ most }, { name }), kind: "Secret" });
  const judge = await judgeWith([limited("wide"), limited("tight")], {
    state: [secret("wide", "5"), secret("tight", "0")],
  });
  expect((await judge.validate({ object })).allowed).toBe(true);
  expect((await judge.validate({ object: settings({ a: "b" }) })).allowed).toBe(false);
});

test("only the fields of parameters that are read are kept, and a CRD gives the plural", async () => {
  const paramKind = { apiVersion: "example.com/v1", kind: "Octopus" };
  const policy = vap("a", "params.spec.arms == 8", { paramKind }, { paramRef: { name: "otto" } });
  const { links } = await judgeWith([policy, crd("Octopus", "octopi")]);
  expect(links[0].reads).toMatchObject([{ resource: "octopi", fields: ["spec.arms"] }]);
});

test("a costly expression is stopped", async () => {
  const judge = await judgeWith(
    vap("a", "lists.range(999).all(a, lists.range(999).all(b, lists.range(999).all(c, c >= 0)))"),
  );
  expect(await judge.validate({ object })).toMatchObject({ code: 422, message: expect.stringContaining("cost") });
});

test("a mutator's selector sees the label that an earlier one adds", async () => {
  const first = map("first", "Object{metadata: Object.metadata{labels: {'a': '1'}}}");
  const judge = await judgeWith([first, map("second", "Object{data: {'seen': 'yes'}}", {}, labelled({ a: "1" }))]);
  expect((await judge.mutate({ object })).object.data).toEqual({ seen: "yes" });
});

test("policies are found by the labels of the old object and of the namespace, also of an unknown one", async () => {
  const warns = (name, binding) =>
    vap(name, { expression: "false", message: name }, {}, { ...binding, validationActions: ["Warn"] });
  const inTeam = (team) => ({ matchResources: { namespaceSelector: { matchLabels: { team } } } });
  const documents = [
    warns("red", inTeam("red")),
    warns("old", labelled({ a: "1" })),
    warns("blue", inTeam("blue")),
    warns("all"),
  ];
  const judge = await judgeWith(documents, { state: [namespace("shop", { labels: { team: "red" } })] });
  const oldObject = settings({}, { labels: { a: "1" } });
  expect((await judge.validate({ object, oldObject })).warnings).toEqual(["red", "old", "all"]);
  expect((await judge.validate({ object: settings({}, { namespace: "new" }) })).warnings).toEqual([
    "red",
    "blue",
    "all",
  ]);
});

const conditioned = (expression, rule = {}, more = {}) =>
  judgeWith([], {
    plugins: [{ name: "own", module: "own.mjs" }],
    files: {
      "own.mjs": pluginSource(`validate: (_, { deny }) => deny("no")`, {
        ...on("configmaps"),
        matchConditions: [{ name: "c", expression }],
        ...rule,
      }),
    },
    ...more,
  });

test("a plugin's matchConditions are honoured, and an error in one follows its failurePolicy", async () => {
  const judge = await conditioned("object.data.a == 'x'");
  const codes = [{ a: "x" }, { a: "y" }, {}].map(
    async (data) => (await judge.validate({ object: settings(data) })).code,
  );
  expect(await Promise.all(codes)).toEqual([403, undefined, 500]);
  const forgiving = await conditioned("object.data.a == 'x'", { failurePolicy: "Ignore" });
  expect((await forgiving.validate({ object })).allowed).toBe(true);
});

test("a plugin's matchConditions can ask the authorizer", async () => {
  const state = grantTo("root", { apiGroups: [""], resources: ["configmaps"], verbs: ["bypass"] });
  const judge = await conditioned("!authorizer.requestResource.check('bypass').allowed()", {}, { state });
  expect((await judge.validate({ object })).allowed).toBe(false);
  expect((await judge.validate({ object, user: "root" })).allowed).toBe(true);
});

test("a plugin's condition that does not compile stops the start", async () => {
  await expect(conditioned("object.(")).rejects.toThrow("plugin own: rules[0].matchConditions[0].expression");
});
