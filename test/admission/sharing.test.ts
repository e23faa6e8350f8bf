import { expect, test } from "vitest";
import { planHooks } from "../../src/admission/hooks.ts";
import { judgeWith } from "../policies/kubernetes/support.ts";
import { labelled, map, on, settings, vap } from "../support/admission-policies.ts";

const hooksOf = async (documents) => planHooks((await judgeWith(documents)).links);
const many = (make) => Array.from({ length: 20 }, (_, at) => make(`p${at}`));
const WARN = { validationActions: ["Warn"] };

test("a policy joins a webhook that gets its requests anyway", async () => {
  const hooks = await hooksOf([
    vap("all", "true"),
    vap("warns", "true", {}, WARN),
    vap("some", "true", {}, labelled({ a: "1" })),
  ]);
  expect(hooks).toMatchObject([{ id: "default", policies: ["vap/warns", "vap/all", "vap/some"] }]);
});

test("it never makes another request depend on Sluice", async () => {
  const hooks = await hooksOf([
    vap("creates", "true", { rule: on("configmaps", { operations: ["CREATE"] }) }),
    vap("warns", "true", {}, WARN),
    vap("some", "true", {}, labelled({ a: "1" })),
  ]);
  expect(hooks.map(({ policies, settings: it }) => [policies, it.failurePolicy, Boolean(it.objectSelector)])).toEqual([
    [["vap/warns"], "Ignore", false],
    [["vap/creates"], undefined, false],
    [["vap/some"], undefined, true],
  ]);
});

test("many selectors on one label become one, and each policy keeps its own", async () => {
  const judge = await judgeWith(
    many((name) => vap(name, { expression: "false", message: name }, {}, labelled({ team: name }))),
  );
  const [hook, ...others] = planHooks(judge.links);
  expect(others).toEqual([]);
  expect(hook.settings.objectSelector).toEqual({
    matchExpressions: [{ key: "team", operator: "In", values: many(String).sort() }],
  });
  expect((await judge.review(hook.path, { object: settings({}, { labels: { team: "p7" } }) })).message).toBe("p7");
});

test("many selectors on different labels keep what they have in common", async () => {
  const hooks = await hooksOf(many((name) => map(name, "Object{}", {}, labelled({ gated: "yes", [name]: "1" }))));
  expect(hooks.map(({ settings: it }) => it.objectSelector)).toEqual([
    { matchExpressions: [{ key: "gated", operator: "In", values: ["yes"] }] },
  ]);
});
