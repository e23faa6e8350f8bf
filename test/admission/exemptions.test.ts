import { expect, onTestFinished, test } from "vitest";
import { folderWith, startGateway } from "../support/gateway.ts";
import { createJudge } from "../support/judge.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";

const STRICT = pluginSource(`validate: (_, { deny }) => deny("no")`);
const folder = folderWith({ "strict.mjs": STRICT });

const judgeWith = (exemption) =>
  createJudge({
    folder,
    state: [namespace("shop", { labels: { tier: "lab" } })],
    plugins: [
      { name: "strict", module: "strict.mjs" },
      { name: "other", module: "strict.mjs", enabled: false },
    ],
    exemptions: [{ reason: "ticket 7", ...exemption }],
  });

const labelled = { object: { ...pod(), metadata: { name: "a", namespace: "shop", labels: { legacy: "yes" } } } };
const without = { matchExpressions: [{ key: "strict", operator: "DoesNotExist" }] };

test.each([
  [{ namespaces: ["shop"] }, {}, true],
  [{ namespaces: ["other"] }, {}, false],
  [{ users: ["alice"] }, {}, true],
  [{ users: ["alice"], namespaces: ["other"] }, {}, false],
  [{ groups: ["ops"] }, { groups: ["ops"] }, true],
  [{ groups: ["ops"] }, {}, false],
  [{ objectSelector: { matchLabels: { legacy: "yes" } } }, labelled, true],
  [{ objectSelector: { matchLabels: { legacy: "yes" } } }, {}, false],
  [{ namespaceSelector: { matchLabels: { tier: "lab" } } }, {}, true],
  [{ namespaceSelector: without }, { namespace: "unknown" }, false],
  [{ users: ["alice"], expires: "2999-01-01" }, {}, true],
  [{ users: ["alice"], expires: "2020-01-01T00:00:00+02:00" }, {}, false],
  [{ users: ["alice"], plugins: ["other"] }, {}, false],
])("the exemption %j, for %j, applies: %s", async (exemption, request, exempt) => {
  const { allowed, auditAnnotations } = await (await judgeWith(exemption)).validate({ object: pod(), ...request });
  expect([allowed, auditAnnotations?.["exempt.strict"]]).toEqual(exempt ? [true, "ticket 7"] : [false, undefined]);
});

test.each([
  [{}, /exemptions\[0\]: expected at least one of/],
  [{ users: ["a"], reason: " " }, /exemptions\[0\]\.reason/],
  [{ users: ["a"], expires: "01/02/2030" }, /exemptions\[0\]\.expires: expected a date/],
  [{ users: ["a"], expires: "2030-01-31T18:00:00" }, /exemptions\[0\]\.expires/],
  [{ objectSelector: {} }, /would exempt everything/],
  [{ users: ["a"], plugins: ["strikt"] }, /there is no plugin strikt/],
])("the exemption %j stops the start", async (exemption, message) => {
  await expect(judgeWith(exemption)).rejects.toThrow(message);
});

test("exempt and warned requests are counted", async () => {
  const gateway = await startGateway({
    config: {
      plugins: [{ name: "strict", module: "strict.mjs", mode: "warn" }],
      exemptions: [{ reason: "on call", users: ["bob"] }],
    },
    files: { "strict.mjs": STRICT },
  });
  onTestFinished(() => gateway.stop());
  for (const user of ["bob", "bob", "alice"]) await gateway.review("/validate", { object: pod(), user });
  const metric = await gateway.metrics();
  expect(["exempted", "warned", "denied"].map((result) => metric("sluice_plugin_calls_total", { result }))).toEqual([
    2, 1, 0,
  ]);
});
