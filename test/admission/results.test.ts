import { expect, test } from "vitest";
import { openEngine } from "../../src/simulator/open-engine.ts";
import { folderWith } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest } from "../support/requests.ts";

const HOOKS = {
  passes: `mutate: (_, { warn }) => warn("mind")`,
  changes: `mutate({ object }) { object.first = 1; }`,
  tries: `mutate({ object }) { object.tried = 1; }`,
  doubts: `mutate: (_, { deny }) => deny("unsure")`,
  stumbles: `mutate() { throw new Error("slipped"); }`,
  skips: `mutate: (_, { skip }) => skip("not mine")`,
  unselected: `mutate() {}`,
  exempt: `mutate() {}`,
  refuses: `async mutate({ object }, { deny }) { object.half = 1; deny("one", { code: 422 }); deny("two"); }`,
  fails: `mutate() { throw new Error("broken"); }`,
  last: `mutate({ object }) { object.saw = Object.keys(object).slice(4); }`,
};
const SETTINGS = {
  tries: { mode: "audit" },
  doubts: { mode: "warn" },
  stumbles: { mode: "audit" },
  unselected: { webhook: { objectSelector: { matchLabels: { a: "b" } } } },
};

async function review(options) {
  const engine = await openEngine({
    folder: folderWith(
      Object.fromEntries(Object.entries(HOOKS).map(([name, it]) => [`${name}.mjs`, pluginSource(it)])),
    ),
    config: {
      version: 1,
      plugins: Object.keys(HOOKS).map((name) => ({ name, module: `${name}.mjs`, ...SETTINGS[name] })),
      exemptions: [{ reason: "ticket 7", plugins: ["exempt"], namespaces: ["shop"] }],
    },
  });
  return engine.review("/mutate", admissionRequest({ object: pod() }), options);
}

const lineOf = ({ policy, outcome, messages, changes, ms }) =>
  [policy.name, outcome, ...messages, ...changes.map(({ path }) => path), ms === undefined ? "unrun" : "timed"].join(
    "|",
  );

test("each policy has one result, and the chain goes on past a refusal where its caller asks", async () => {
  const { results, refusal, warnings, auditAnnotations } = await review({ pastRefusals: true });
  expect(results.map(lineOf)).toEqual([
    "passes|passed|timed",
    "changes|changed|/first|timed",
    "skips|skipped|not mine|timed",
    "unselected|skipped|its objectSelector does not match|unrun",
    "exempt|exempted|ticket 7|unrun",
    "refuses|refused|one|two|timed",
    "fails|failed|failed: broken|timed",
    "last|changed|/saw|timed",
    "tries|would-change|/tried|timed",
    "doubts|would-refuse|unsure|timed",
    "stumbles|failed|failed: slipped|timed",
  ]);
  expect(results.at(-4).changes[0].value).toEqual(["first"]);
  expect(refusal).toEqual({ code: 422, message: "one; two", plugin: "refuses" });
  expect(warnings).toEqual(["mind", "doubts would refuse: unsure"]);
  expect(auditAnnotations).toEqual({
    "would-change.tries": "/tried",
    "would-refuse.doubts": "unsure",
    "would-fail.stumbles": "failed: slipped",
    "exempt.exempt": "ticket 7",
  });
});

test("otherwise the first refusal ends it", async () => {
  expect((await review({})).results.at(-1)).toMatchObject({ policy: { name: "refuses" }, outcome: "refused" });
});

test("what a trial throws on a Secret stays out of the audit log", async () => {
  const parses = pluginSource(`validate({ object }) { JSON.parse(atob(object.data.token)); }`, {
    resources: ["secrets"],
  });
  const engine = await openEngine({
    folder: folderWith({ "parses.mjs": parses }),
    config: { version: 1, plugins: [{ name: "parses", module: "parses.mjs", mode: "audit" }] },
  });
  const object = { apiVersion: "v1", kind: "Secret", metadata: pod().metadata, data: { token: btoa("hunter2") } };
  const { auditAnnotations } = await engine.review("/validate", admissionRequest({ object }));
  expect(auditAnnotations).toEqual({ "would-fail.parses": "failed" });
});
